"""Chooses which of the exchanges that hold a request answers it this time."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from reccli.evidence.liveness import judge_liveness
from reccli.meaning import exchange_meaning
from reccli.model import Json
from reccli.recording.reading import Recording
from reccli.requests import bindings
from reccli.requests.bindings import Pair
from reccli.requests.parsed_request import RequestReader
from reccli.serve import own_address, playback
from reccli.serve.catalog import Catalog
from reccli.serve.entries import Entry
from reccli.serve.matching import Match
from reccli.serve.responses import Playback
from reccli.serve.sessions import Session
from reccli.wire.patches import identical

_MOST_NAMED = 5
_OF_THE_REPLY = ("choices", "embeddings", "models", "result", "error", "damaged", "usage", "rest")


class Candidates(NamedTuple):
    """The exchanges that hold one request: a list for each test, in the order in which they are played."""

    by_test: Sequence[Sequence[Entry]]
    refusal: str | None = None  # why they cannot answer


class Reply(NamedTuple):
    playback: Playback
    has_address: bool  # of the upstream, perhaps


class Player:
    def __init__(self, catalog: Catalog, load: Callable[[str], Recording]) -> None:
        self._catalog = catalog
        self._load = load
        self._version = catalog.version
        self._arranged: dict[tuple[Entry, ...], Candidates] = {}
        self._replies: dict[Entry, Reply] = {}

    def find_nearest(self, match: Match, session: Session) -> Sequence[Entry]:
        """Return those entries whose hidden values best fit the request's, and what the session has bound so far."""
        if len(match.entries) == 1 or len({entry.spelling + entry.url for entry in match.entries}) == 1:
            return match.entries
        plain = RequestReader().read(match.request)
        hidden = {path: self._find_hidden(path, match) for path in {entry.file for entry in match.entries}}
        owners = {entry.owner for entry in match.entries}
        known = {owner: set(session.bindings.get(owner, {}).values()) for owner in owners}
        ranks = {}
        for entry in match.entries:
            pairs, bound = bindings.pair_up(entry.hidden, hidden[entry.file]), session.bindings.get(entry.owner, {})
            ranks[entry] = (
                bindings.count_broken(pairs, bound, known[entry.owner]),
                not plain.is_same(entry.unmasked),
                -bindings.count_shared_names(pairs),
                bindings.count_taken(pairs, bound),
            )
        best = min(ranks.values())
        return [entry for entry in match.entries if ranks[entry] == best]

    def pair_up(self, entry: Entry, match: Match) -> list[Pair]:
        return bindings.pair_up(entry.hidden, self._find_hidden(entry.file, match)) if entry.hidden else []

    def _find_hidden(self, path: str, match: Match) -> bindings.Hidden:
        return bindings.find_hidden(self._catalog.files[path].reader.masks, match.request)

    def arrange(self, found: Sequence[Entry]) -> Candidates:
        """Group some entries by test, and check that the tests agree."""
        if self._version != self._catalog.version:
            self._version, self._arranged = self._catalog.version, {}
        key = tuple(found)
        return self._arranged.get(key) or self._arranged.setdefault(key, self._arrange(found))

    def recall_reply(self, entry: Entry) -> Reply | None:
        """Return what `read_reply` has returned before, or None."""
        return self._replies.get(entry)

    def read_reply(self, entry: Entry) -> Reply:
        if entry not in self._replies:
            recording = self._load(entry.file)
            response = playback.make_playback(recording, entry.find_in(recording)[0])
            self._replies[entry] = Reply(response, own_address.may_have_address(entry.url, response))
        return self._replies[entry]

    def forget(self, entries: Sequence[Entry]) -> None:
        for entry in entries:
            self._replies.pop(entry, None)

    def _arrange(self, found: Sequence[Entry]) -> Candidates:
        by_owner: dict[str, list[Entry]] = {}
        for entry in sorted(found, key=lambda entry: entry.place):
            if not entry.obstacle:
                by_owner.setdefault(entry.owner, []).append(entry)
        if not by_owner:
            return Candidates([], f"{found[0].file} holds it, but {found[0].obstacle}")
        first, *others = by_test = list(map(self._without_dead_files, by_owner.values()))
        replies = self._read_meanings(first) if others else []
        if not all(identical(replies, self._read_meanings(other)) for other in others):
            return Candidates(by_test, _name_disagreement(list(by_owner)))
        return Candidates(by_test)

    def _without_dead_files(self, entries: list[Entry]) -> list[Entry]:
        """Leave out the files that earlier recordings of one test left behind."""
        if len({entry.file for entry in entries}) == 1:
            return entries
        liveness = {entry: judge_liveness(self._load(entry.file)) for entry in entries}
        return [entry for entry in entries if liveness[entry] == max(liveness.values())]

    def _read_meanings(self, entries: Sequence[Entry]) -> list[Json]:
        """Return what `diff` compares of some replies, which leaves out their ids and times."""
        replies = []
        for entry in entries:
            recording = self._load(entry.file)
            for located in entry.find_in(recording):
                said = exchange_meaning.meaning(located.exchange, recording.issued_ids)
                tokens = [repr(choice.tokens) for choice in located.exchange.choices]
                replies.append([located.exchange.status or 200, tokens, *map(said.get, _OF_THE_REPLY)])
        return replies


def choose_next(entries: Sequence[Entry], session: Session, secret: bytes) -> Entry | None:
    """Return the first entry that a session has not played, or else the last that it played for the same secret."""
    for entry in entries:
        if entry.place not in session.played:
            return entry
    for entry in reversed(entries):
        if session.played[entry.place] == secret:
            return entry
    return None


def _name_disagreement(owners: list[str]) -> str:
    if len(owners) > _MOST_NAMED + 1:
        owners[_MOST_NAMED:] = [f"{len(owners) - _MOST_NAMED:,} more"]
    return f"{', '.join(owners[:-1])} and {owners[-1]} hold different replies; choose one with /cassette/NAME"
