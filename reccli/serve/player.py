"""Chooses which of the exchanges that hold a request answers it this time."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from reccli.evidence.liveness import judge_liveness
from reccli.meaning import exchange_meaning
from reccli.model import Json
from reccli.recording.reading import Recording
from reccli.serve import playback
from reccli.serve.entries import Entry
from reccli.serve.responses import Playback
from reccli.wire.patches import identical

_MOST_NAMED = 5
_OF_THE_REPLY = ("choices", "embeddings", "models", "result", "error", "damaged", "usage", "rest")


class Candidates(NamedTuple):
    """The exchanges that hold one request: a list for each test, in the order in which they are played."""

    by_test: Sequence[Sequence[Entry]]
    responses: Mapping[Entry, Playback] = {}  # of the first test's, since the others agree
    refusal: str | None = None  # why they cannot answer


class Player:
    def __init__(self, load: Callable[[str], Recording]) -> None:
        self._load = load
        self._arranged: dict[tuple[Entry, ...], Candidates] = {}
        self.played: set[Entry] = set()

    def recall(self, found: Sequence[Entry]) -> Candidates | None:
        """Return what `arrange` has returned for these entries before, or None."""
        return self._arranged.get(tuple(found))

    def arrange(self, found: Sequence[Entry]) -> Candidates:
        """Group some entries by test, and read their responses unless the tests disagree."""
        return self.recall(found) or self._arranged.setdefault(tuple(found), self._arrange(found))

    def play(self, turns: Candidates) -> list[Entry]:
        """Return each test's next entry, which is its last one again once all are played."""
        now = [self._next_to_play(entries) for entries in turns.by_test]
        self.played.update(now)
        return now

    def _next_to_play(self, entries: Sequence[Entry]) -> Entry:
        return next((entry for entry in entries if entry not in self.played), entries[-1])

    def _arrange(self, found: Sequence[Entry]) -> Candidates:
        by_owner: dict[str, list[Entry]] = {}
        for entry in found:
            if not entry.obstacle:
                by_owner.setdefault(entry.owner, []).append(entry)
        if not by_owner:
            return Candidates([], refusal=f"{found[0].file} holds it, but {found[0].obstacle}")
        first, *others = by_test = list(map(self._without_dead_files, by_owner.values()))
        replies = self._read_replies(first) if others else []
        if not all(identical(replies, self._read_replies(other)) for other in others):
            return Candidates(by_test, refusal=_name_disagreement(list(by_owner)))
        return Candidates(by_test, {entry: self._read_response(entry) for entry in first})

    def _read_response(self, entry: Entry) -> Playback:
        recording = self._load(entry.file)
        return playback.make_playback(recording, entry.find_in(recording)[0])

    def _without_dead_files(self, entries: list[Entry]) -> list[Entry]:
        """Leave out the files that earlier recordings of one test left behind."""
        if len({entry.file for entry in entries}) == 1:
            return entries
        liveness = {entry: judge_liveness(self._load(entry.file)) for entry in entries}
        return [entry for entry in entries if liveness[entry] == max(liveness.values())]

    def _read_replies(self, entries: Sequence[Entry]) -> list[Json]:
        """Return what `diff` compares of some replies, which leaves out their ids and times."""
        replies = []
        for entry in entries:
            recording = self._load(entry.file)
            for located in entry.find_in(recording):
                said = exchange_meaning.meaning(located.exchange, recording.issued_ids)
                tokens = [repr(choice.tokens) for choice in located.exchange.choices]
                replies.append([located.exchange.status or 200, tokens, *map(said.get, _OF_THE_REPLY)])
        return replies


def _name_disagreement(owners: list[str]) -> str:
    if len(owners) > _MOST_NAMED + 1:
        owners[_MOST_NAMED:] = [f"{len(owners) - _MOST_NAMED:,} more"]
    return f"{', '.join(owners[:-1])} and {owners[-1]} hold different replies; choose one with /cassette/NAME"
