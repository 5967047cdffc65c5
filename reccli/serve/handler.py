"""Answers the requests that come to `serve`: from a recording, through an upstream, or with the reason for a miss."""

import hashlib
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from reccli.errors import ReccliError
from reccli.model import Request
from reccli.model.http import HttpRequest
from reccli.project.workspace import Workspace
from reccli.recording.reading import Recording
from reccli.requests import bindings
from reccli.secrets import scrubber
from reccli.serve import destinations, matching, outcomes, own_address, playback, player, probes, quotes
from reccli.serve.calls import Call, StoredItem
from reccli.serve.drafts import Drafts
from reccli.serve.entries import Entry
from reccli.serve.library import Library
from reccli.serve.matching import Match
from reccli.serve.miss_explainer import Miss, MissExplainer
from reccli.serve.options import RecordingOptions
from reccli.serve.outcomes import RequestResult
from reccli.serve.player import Candidates, Player
from reccli.serve.responses import Playback, Relay
from reccli.serve.routing import Routed
from reccli.serve.sessions import Session, Sessions
from reccli.serve.tally import Observer, Tally
from reccli.serve.trace_log import TraceLog

if TYPE_CHECKING:  # replay alone needs no HTTP client
    from reccli.serve.forwarder import Forwarder

_QUICK_BYTES = 1 << 20  # a larger request is parsed in a thread, so that other clients need not wait
_QUICK_SECONDS = 0.005
_MOST_REMEMBERED = 2000
_IDLE_SECONDS = 1
_RECORDED_JUST_NOW = "this session has recorded it, so it needs a new reply"
_OTHER_SECRET = "each of its recordings was played for another value in place of REDACTED"


class _Known(NamedTuple):
    """What was found for a request that is recorded just as it is."""

    version: int  # of the catalog
    match: Match
    candidates: Candidates


class RequestHandler:
    """One lock covers the recordings and the sessions. It is never held while a client or an upstream is waited for."""

    def __init__(
        self, workspace: Workspace, library: Library, options: RecordingOptions, log: TraceLog, observer: Observer
    ) -> None:
        self._library = library
        self._drafts = Drafts(library) if options.rerecord else None
        self._source = self._drafts or library  # what is played from, and recorded into
        self.catalog = self._source.catalog
        self._log = log
        self._observer = observer
        self._scrubber = scrubber.make_scrubber(workspace.settings.for_current_folder())
        self._lock = threading.Lock()
        self._sessions = Sessions()
        self._known: dict[bytes, _Known] = {}
        self._player = Player(self.catalog, self._source.load)
        self.tally = Tally(observer, self._scrubber)
        self._explainer = MissExplainer(workspace, self.catalog, self._source.load, log, options.use_baseline)
        library.on_removal = lambda file: self._player.forget(file.entries)
        library.on_damage = lambda error: observer.warn(self._scrubber.clean_text(f"cannot serve {error}"))
        self.forwarder: Forwarder | None = None
        if options.upstreams:
            from reccli.serve import forwarder

            self.forwarder = forwarder.Forwarder(options.upstreams, workspace.settings, self._store, self.tally)

    def has_failures(self) -> bool:
        """Tell whether some request would get no recorded answer on the next run."""
        return bool(self.tally.unanswered or (self.forwarder and self.forwarder.unrecorded))

    def look_at_files(self) -> None:
        """Catch up with the changes that no request has come upon, such as a new file."""
        with self._lock, suppress(ReccliError):  # the next request meets it again, and reports it
            if self._library.folder:
                self._library.folder.tidy(_IDLE_SECONDS)
            self._library.refresh_if_due()

    def save_drafts(self, *, has_passed: bool) -> Iterator[str]:
        """Put what `--rerecord` recorded in place. Yield a warning for each old cassette that stays."""
        if self._drafts and self.forwarder:
            incomplete = {path for path, _ in self.forwarder.unrecorded}
            incomplete.update(*map(self.catalog.find_scope, self.tally.unanswered))
            yield from self._drafts.save(incomplete, has_passed=has_passed)

    def answer_at_once(self, request: HttpRequest) -> Playback | None:
        if len(request.body) > _QUICK_BYTES or not self._lock.acquire(timeout=_QUICK_SECONDS):
            return None
        try:
            routed = Routed(request)
            known = self._known.get(_hash(routed))
            if not known or known.version != self.catalog.version or "upgrade" in request.headers:
                return None
            session = self._sessions.get(routed.session)
            chosen = self._choose(known.candidates, known.match, session)
            if not chosen or not self._player.recall_reply(chosen[0]) or chosen[0].owner in session.bindings:
                return None
            if self._is_due_upstream(routed, known.candidates, chosen[0], session) or self._has_changed(known.match):
                return None
            return self._play(routed, known.match, chosen, session)
        finally:
            self._lock.release()

    def answer(self, request: HttpRequest, *, is_trusted: bool, client_left: threading.Event) -> Playback | Relay:
        routed = Routed(request)
        if refusal := probes.refuse_websocket(routed):
            return self._tell_of_probe(routed, refusal)
        routed.parse()  # which may take long, and so is done before the lock is taken
        with self._lock:
            decided = self._decide(routed, is_trusted=is_trusted)
        if isinstance(decided, Playback):
            return decided
        assert self.forwarder
        return self.forwarder.send(decided, client_left)

    def refuse(self, request: HttpRequest, status: int, cause: str) -> Playback:
        cause = self._scrubber.with_credentials_of(request).clean_text(cause)
        self.tally.tell(Routed(request).describe(RequestResult.REFUSED, status, cause=cause))
        return outcomes.make_refusal(status, f"reccli refuses this request: {cause}")

    def _decide(self, routed: Routed, *, is_trusted: bool) -> Playback | Call:
        session = self._sessions.get(routed.session)
        self._library.refresh_if_due()
        match = self._find(routed, session)
        is_in_doubt = self._has_changed(match) if match else destinations.may_be_on_disk(self._library, routed)
        if is_in_doubt and self._library.refresh():
            match = self._find(routed, session)
        if not match and (answer := probes.answer_if_probe(routed)):
            return self._tell_of_probe(routed, answer)

        if not match:
            return self._forward(routed, None, is_trusted, partial(self._explainer.explain_miss, routed, session))

        def explain(cause: str) -> Miss:
            return self._explainer.explain_refusal(routed, cause, match.entries)

        if all(entry.place in session.recorded for entry in match.entries):  # as below, but without ranking them
            return self._forward(routed, match, is_trusted, partial(explain, _RECORDED_JUST_NOW))
        candidates = self._player.arrange(self._player.find_nearest(match, session))
        if candidates.refusal:
            return self._miss(routed, explain(candidates.refusal))
        self._remember(routed, match, candidates)
        if not (chosen := self._choose(candidates, match, session)):
            return self._forward(routed, match, is_trusted, partial(explain, _OTHER_SECRET))
        if self._is_due_upstream(routed, candidates, chosen[0], session):
            with suppress(ReccliError):  # with nowhere to go, it gets the last reply again
                return self._prepare_call(routed, match, is_trusted)
        return self._play(routed, match, chosen, session)

    def _forward(
        self, routed: Routed, match: Match | None, is_trusted: bool, explain: Callable[[], Miss]
    ) -> Playback | Call:
        """Return the call that a request needs, or else its miss."""
        if not self.forwarder:
            return self._miss(routed, explain())
        try:
            return self._prepare_call(routed, match, is_trusted)
        except ReccliError as error:
            return self._miss(routed, explain(), self._scrubber.with_credentials_of(routed.http).clean_text(str(error)))

    def _prepare_call(self, routed: Routed, match: Match | None, is_trusted: bool) -> Call:
        assert self.forwarder
        outgoing = self.forwarder.address(routed, is_trusted=is_trusted)
        if self._drafts and (not match or routed.name is None):
            path = destinations.choose_cassette_to_replace(self._library, routed, self._scrubber)
        else:
            path = destinations.choose_cassette(self._library, routed, match, self._sessions.get(routed.session))
        return self.forwarder.prepare(routed, outgoing, path)

    def _find(self, routed: Routed, session: Session) -> Match | None:
        return matching.find_match(self.catalog, routed, session, self._scrubber)

    def _has_changed(self, match: Match) -> bool:
        return not self._drafts and self._library.has_changed({entry.file for entry in match.entries})

    def _remember(self, routed: Routed, match: Match, candidates: Candidates) -> None:
        """Spare the search next time, if its result cannot depend on the session or on the server's address."""
        if not match.is_for_all or match.request is not routed.request:
            return
        if len(self._known) >= _MOST_REMEMBERED:
            self._known.clear()
        self._known[_hash(routed)] = _Known(
            self.catalog.version, match._replace(request=Request(None, None)), candidates
        )

    def _choose(self, candidates: Candidates, match: Match, session: Session) -> list[Entry]:
        """Return each test's next entry. The first is sent, since the tests agree."""
        chosen = [player.choose_next(entries, session, match.secret) for entries in candidates.by_test]
        return list(filter(None, chosen))

    def _is_due_upstream(self, routed: Routed, candidates: Candidates, next_up: Entry, session: Session) -> bool:
        """Tell whether a request is to be recorded once more, rather than get an old reply."""
        if not self.forwarder:
            return False
        if routed.session is not None and next_up.place in session.played:
            return True
        return any(entry.place in session.recorded for entry in candidates.by_test[0])

    def _store(self, call: Call, exchange: Recording, unseen: StoredItem | None) -> int:
        with self._lock:
            served = self._source.replace(call.path, unseen, exchange) if unseen else None
            served = served or self._source.store(call.path, exchange)
            session = self._sessions.get(call.routed.session)
            for entry in served.entries:
                session.played[entry.place] = b""
                session.recorded.add(entry.place)
                self.tally.used.add(entry.place)
                self._log.note_played(call.path, served.size, entry.position)
        return served.size - 1

    def _play(self, routed: Routed, match: Match, chosen: Sequence[Entry], session: Session) -> Playback:
        first = chosen[0]
        response, has_address = self._player.read_reply(first)
        is_repeat = first.place in session.played
        for entry in chosen:
            session.played[entry.place] = match.secret
            (self.tally.repeated if is_repeat else self.tally.used).add(entry.place)
            if pairs := self._player.pair_up(entry, match):
                session.bindings.setdefault(entry.owner, {}).update(bindings.with_folders(pairs))
            self._log.note_played(entry.file, self.catalog.files[entry.file].size, entry.position)
        if bound := {old: new for old, new in session.bindings.get(first.owner, {}).items() if old != new}:
            response = quotes.write_into(response, first, bound)
        if has_address:
            response = own_address.swap_in_playback(routed, first.url, response)
        details = {"file": first.file, "position": first.position, "is_repeat": is_repeat}
        self.tally.tell(routed.describe(RequestResult.PLAYED, response.status, **details))
        return playback.reframe_for(routed.http.url, first.url, response)

    def _tell_of_probe(self, routed: Routed, answer: Playback) -> Playback:
        self.tally.tell(routed.describe(RequestResult.PROBE, answer.status))
        return answer

    def _miss(self, routed: Routed, miss: Miss, not_forwarded: str = "") -> Playback:
        details = {"explanation": miss.explanation, "is_accepted": miss.is_accepted, "not_forwarded": not_forwarded}
        handled = self.tally.tell(routed.describe(RequestResult.MISSED, 400, cause=miss.explanation.cause, **details))
        return outcomes.make_refusal(400, self._observer.explain(handled))


def _hash(routed: Routed) -> bytes:
    line = ascii((routed.name, routed.upstream, routed.http.method, routed.http.url))
    return hashlib.blake2b(line.encode() + routed.http.body, digest_size=16).digest()
