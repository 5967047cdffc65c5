"""Answers the requests that come to `serve`: from a recording, through an upstream, or with the reason for a miss."""

import threading
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Protocol

from reccli.errors import ReccliError
from reccli.model.http import HttpRequest
from reccli.project import load
from reccli.project.workspace import Workspace
from reccli.requests.explanation import Explanation
from reccli.secrets import scrubber
from reccli.serve import events, misses, playback, routing
from reccli.serve.cassette_folder import CassetteFolder
from reccli.serve.catalog import Catalog
from reccli.serve.entries import Entry
from reccli.serve.events import Handled, RequestResult
from reccli.serve.miss_explainer import MissExplainer
from reccli.serve.player import Candidates, Player
from reccli.serve.responses import Playback, Relay
from reccli.serve.routing import Routed
from reccli.serve.trace_log import TraceLog

if TYPE_CHECKING:  # replay alone needs no HTTP client
    from reccli.serve.forwarder import Forwarder

_QUICK_BYTES = 1 << 20  # a larger request is parsed in a thread, so that other clients need not wait


class Observer(Protocol):
    def hear(self, handled: Handled) -> None:
        """Take note of a request. This is called from many threads, and must not block."""

    def explain(self, handled: Handled) -> str:
        """Return the text that a client gets for a miss."""


class RequestHandler:
    def __init__(self, workspace: Workspace, catalog: Catalog, log: TraceLog, observer: Observer) -> None:
        self._catalog = catalog
        self._log = log
        self._observer = observer
        self._settings = workspace.settings
        self._scrubber = scrubber.make_scrubber(workspace.settings.for_current_folder())
        recent = load.RecentFiles()
        self._player = Player(recent.load)
        self.explainer = MissExplainer(catalog, self._player.played, recent.load, self._scrubber, log)
        self._lock = threading.Lock()
        self._forwarder: Forwarder | None = None
        self.counts: Counter[RequestResult] = Counter()
        self._unanswered = 0

    def forward_to(self, upstreams: Mapping[str, str], folder: CassetteFolder) -> None:
        from reccli.serve.forwarder import Forwarder

        self._forwarder = Forwarder(upstreams, folder, self._settings, self._catalog, self._log, self._tell)

    def count_failures(self) -> int:
        """Return how many requests would get no recorded answer on the next run."""
        return self._unanswered + (len(self._forwarder.unrecorded) if self._forwarder else 0)

    def answer_at_once(self, request: HttpRequest) -> Playback | None:
        if len(request.body) > _QUICK_BYTES or request.body[:1] not in b"{":  # anything else may be packed
            return None
        try:
            routed = routing.route(request)
        except (ReccliError, RecursionError):  # `answer` meets it again, and reports it
            return None
        found = self._catalog.find_exact(routed.request, self._catalog.find_scope(routed.name))
        turns = self._player.recall(found)
        return self._play(routed, turns) if turns and not turns.refusal else None

    def answer(self, request: HttpRequest, *, is_trusted: bool) -> Playback | Relay:
        routed = routing.route(request)
        if found := self._find(routed):
            turns = self._player.arrange(found)
            if turns.refusal:
                return self._miss(routed, self.explainer.explain_refusal(routed, turns.refusal, found))
            return self._play(routed, turns)
        not_forwarded = ""
        if self._forwarder:
            try:
                return self._forwarder.forward(routed, is_trusted=is_trusted)
            except ReccliError as error:
                not_forwarded = self._scrubber.with_credentials_of(request).clean_text(str(error))
        return self._miss(routed, self.explainer.explain_miss(routed), not_forwarded)

    def refuse(self, request: HttpRequest, status: int, cause: str) -> Playback:
        prefixes, target = routing.split_prefixes(request.url)
        name = prefixes.get("cassette")
        cause = self._scrubber.with_credentials_of(request).clean_text(cause)
        handled = Handled(RequestResult.REFUSED, request.method, target.partition("?")[0], status, name, cause=cause)
        self._tell(handled)
        return events.make_refusal(status, f"reccli refuses this request: {cause}")

    def _tell(self, handled: Handled) -> Handled:
        """Count a request, and report it without any secret in its path. Return what was reported."""
        if (path := self._scrubber.clean_path(handled.path)) != handled.path:
            handled = replace(handled, path=path)
        with self._lock:
            self.counts[handled.result] += 1
            self._unanswered += handled.is_failure
        self._observer.hear(handled)
        return handled

    def _find(self, routed: Routed) -> list[Entry]:
        """Return the entries that hold a request: as it is, by meaning, or as it is stored without credentials."""
        catalog, scope = self._catalog, self._catalog.find_scope(routed.name)
        if found := catalog.find_exact(routed.request, scope) or catalog.find_by_meaning(routed.request, scope):
            return found
        redacted = misses.as_redacted(routed.request, self._scrubber)
        return catalog.find_by_meaning(redacted, scope) if redacted else []

    def _play(self, routed: Routed, turns: Candidates) -> Playback:
        with self._lock:
            first, *_ = played = self._player.play(turns)
        for entry in played:
            self._log.note_played(entry.file, self._catalog.files[entry.file].size, entry.position)
        response = turns.responses[first]
        self._tell(routed.describe(RequestResult.PLAYED, response.status, file=first.file, position=first.position))
        return playback.reframe_for(routed.http.url, first.url, response)

    def _miss(self, routed: Routed, explanation: Explanation, not_forwarded: str = "") -> Playback:
        details = {"cause": explanation.cause, "explanation": explanation, "not_forwarded": not_forwarded}
        handled = self._tell(routed.describe(RequestResult.MISSED, 400, **details))
        return events.make_refusal(400, self._observer.explain(handled))
