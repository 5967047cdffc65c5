"""`why`: set a request beside the nearest recording of its test."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from rapidfuzz.distance import Indel

from reccli.evidence.traces import Runs
from reccli.model.sent import DRIFT, SentRequest
from reccli.ops.diff.values import Difference
from reccli.ops.requests import changes
from reccli.ops.requests.changes import Asked
from reccli.recording.exchanges import LocatedExchange
from reccli.recording.reading import Recording
from reccli.wire.patches import identical

_FARTHEST = 0.6  # the share of their words in which two prompts may differ, and one still be a change of the other
_MOST_WORDS = 2000


@dataclass(frozen=True, eq=False)
class Candidate:
    recording: Recording
    located: LocatedExchange
    is_played: bool = False
    is_needed: bool = False  # a test got it for the very request that it holds
    has_true_position: bool = True  # the recorder numbered the file's exchanges as reccli does

    @cached_property
    def asked(self) -> Asked:
        request = self.located.exchange.request
        return Asked(request.method, request.url, request.body)


@dataclass(frozen=True)
class Explanation:
    sent: SentRequest
    live: Asked
    cause: str
    nearest: Candidate | None = None
    changes: list[Difference] = field(default_factory=list)
    rivals: Sequence[Candidate] = ()  # as near as the nearest
    turns: Sequence[Candidate] = ()  # all of its test's


def candidates(recording: Recording, runs: Runs) -> list[Candidate]:
    if recording.container.keeps_turns_apart:
        is_read = runs.opened(recording.file)
        return [Candidate(recording, located, is_read, is_read) for located in recording.located]
    plays = runs.plays(recording.file)
    fits = all(each.count == len(recording.stored.exchanges) for each in plays)
    found = []
    for located in recording.located:
        is_played = fits and any(located.position in each.played for each in plays)
        is_needed = fits and any(located.position in each.exact for each in plays)
        found.append(Candidate(recording, located, is_played, is_needed, fits))
    return found


def explain_all(requests: Iterable[SentRequest], recordings: Iterable[Recording], runs: Runs) -> list[Explanation]:
    by_owner: dict[str | None, list[Candidate]] = {}
    for recording in recordings:
        owner = recording.test_id if recording.container.keeps_turns_apart else runs.name(recording.file)
        by_owner.setdefault(owner, []).extend(candidates(recording, runs))
    found = []
    for sent in requests:
        turns = by_owner.get(sent.file or sent.test_id, [])
        if sent.key and not turns:  # the recorder falls back on those that name no test
            turns = by_owner.get(None, [])
        if explanation := explain(sent, turns):
            found.append(explanation)
    return found


def distance_of_file(sent: SentRequest, own_file: str, recording: Recording) -> tuple[tuple[float, ...], str] | None:
    """With no test to go by, any recording may be the nearest. This spares holding them all."""
    if not recording.located or os.path.abspath(recording.file) == os.path.abspath(own_file):
        return None
    live = Asked(sent.method, sent.url, sent.body)
    distances = [_distance(sent, live, Candidate(recording, located)) for located in recording.located]
    near = [distance for distance in distances if distance[-1] <= _FARTHEST]
    if not near:
        return None
    return min(near), recording.file


def nearest_files(distances: Sequence[tuple[tuple[float, ...], str]]) -> list[str]:
    least = min((distance for distance, _ in distances), default=None)
    return [file for distance, file in distances if distance == least]


def explain_among(sent: SentRequest, recordings: Iterable[Recording]) -> list[Explanation]:
    turns = []
    for recording in recordings:
        turns += [Candidate(recording, located) for located in recording.located]
    if not turns:
        return [Explanation(sent, Asked(sent.method, sent.url, sent.body), "no recording is near")]
    return list(filter(None, [explain(sent, turns)]))


def explain(sent: SentRequest, turns: Sequence[Candidate]) -> Explanation | None:
    """None if a recording holds the request by now, or differs from it only in noise that replay does not mind."""
    live = Asked(sent.method, sent.url, sent.body)
    if sent.key and any(sent.key in turn.recording.file for turn in turns):
        return None
    if not turns:
        return Explanation(sent, live, "nothing is recorded for the test")
    near = _nearest(sent, live, turns)
    if not near:
        return Explanation(sent, live, "no recording is near")

    nearest, *rivals = near
    found = changes.between(nearest.asked, live)
    if sent.status == DRIFT and all(map(changes.is_noise, found)):
        return None
    found = found or changes.in_spelling(nearest.asked, live)
    if found:
        return Explanation(sent, live, changes.cause(found), nearest, found, rivals, turns)
    if sent.key:
        return Explanation(sent, live, "its recording is misnamed", nearest, [], rivals, turns)
    if sent.file and nearest.is_played:
        return Explanation(sent, live, "it is sent more often than it was recorded", nearest)
    return None


def _nearest(sent: SentRequest, live: Asked, turns: Sequence[Candidate]) -> list[Candidate]:
    for turn in turns:
        if turn.has_true_position and turn.located.position == sent.position:
            return [turn]
    distances = {turn: _distance(sent, live, turn) for turn in turns}
    near = [turn for turn in turns if distances[turn][-1] <= _FARTHEST or _is_the_only_one_left(turn, turns, live)]
    if not near:
        return []
    least = min(map(distances.__getitem__, near))
    first, *others = (turn for turn in near if distances[turn] == least)
    return [first, *(other for other in others if not _is_played_after(other, first))]


def _distance(sent: SentRequest, live: Asked, turn: Candidate) -> tuple[float, ...]:
    """What matters most comes first. The last figure is how far the prompts are apart."""
    stored = turn.asked
    apart = Indel.normalized_distance(stored.words[-_MOST_WORDS:], live.words[-_MOST_WORDS:])
    if live.url and stored.endpoint[0] != live.endpoint[0]:
        apart = min(1.0, apart + _FARTHEST / 2)
    return (
        bool(sent.file) and turn.is_played and not identical(stored.body, live.body),  # a cassette plays each once
        stored.model != live.model,
        apart,
        len(stored.leaves ^ live.leaves),
        turn.is_played,
        apart,
    )


def _is_the_only_one_left(turn: Candidate, turns: Sequence[Candidate], live: Asked) -> bool:
    """A prompt may be rewritten from end to end, and still have just one unplayed turn of its shape."""
    roles = [message["role"] for message in live.messages]
    left = [each for each in turns if not each.is_played and [said["role"] for said in each.asked.messages] == roles]
    return bool(live.url and roles) and left == [turn] and turn.asked.endpoint == live.endpoint


def _is_played_after(other: Candidate, first: Candidate) -> bool:
    return other.recording is first.recording and identical(other.asked.body, first.asked.body)
