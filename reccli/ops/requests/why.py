"""`why`: compares a request with the nearest recording of its test."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from reccli.evidence.runs import Runs
from reccli.model.sent import DRIFT, SentRequest
from reccli.ops.requests import causes, nearest
from reccli.ops.requests.changes import RequestChange, compare_requests, compare_spelling
from reccli.ops.requests.nearest import Distance, RecordedTurn
from reccli.ops.requests.parsed_request import ParsedRequest
from reccli.recording.reading import Recording


@dataclass(frozen=True)
class Explanation:
    sent: SentRequest
    live: ParsedRequest
    cause: str
    nearest: RecordedTurn | None = None
    changes: list[RequestChange] = field(default_factory=list)
    rivals: Sequence[RecordedTurn] = ()  # as near as the nearest
    turns: Sequence[RecordedTurn] = ()  # all of its test's

    @property
    def can_be_compared(self) -> bool:
        """Whether the request has a nearest recorded turn, and differs from it in a way that an edit could mend."""
        return self.nearest is not None and bool(self.turns)


def explain_all(requests: Iterable[SentRequest], recordings: Iterable[Recording], runs: Runs) -> list[Explanation]:
    by_owner: dict[str | None, list[RecordedTurn]] = {}
    for recording in recordings:
        group = recording.turn_group
        owner = group.test_id if group else runs.name(recording.file)
        by_owner.setdefault(owner, []).extend(nearest.list_recorded_turns(recording, runs))
    found = []
    for sent in requests:
        turns = by_owner.get(sent.file or sent.test_id, [])
        if sent.key and not turns:  # the recorder falls back on those that name no test
            turns = by_owner.get(None, [])
        if explanation := explain(sent, turns):
            found.append(explanation)
    return found


def distance_of_file(sent: SentRequest, own_file: str, recording: Recording) -> tuple[Distance, str] | None:
    """Return how near a recording comes to a request, with its path, or None if it is not near.

    A request without a test is held against every recording, and this spares keeping them all in memory.
    """
    if os.path.abspath(recording.file) == os.path.abspath(own_file):
        return None
    live = ParsedRequest.from_sent(sent)
    distances = [nearest.distance(sent, live, RecordedTurn(recording, located)) for located in recording.located]
    near = [distance for distance in distances if distance.is_near]
    if not near:
        return None
    return min(near), recording.file


def nearest_files(distances: Sequence[tuple[Distance, str]]) -> list[str]:
    least = min((distance for distance, _ in distances), default=None)
    return [file for distance, file in distances if distance == least]


def explain_among(sent: SentRequest, recordings: Iterable[Recording]) -> list[Explanation]:
    turns = []
    for recording in recordings:
        turns += [RecordedTurn(recording, located) for located in recording.located]
    if not turns:
        return [Explanation(sent, ParsedRequest.from_sent(sent), "no recording is near")]
    return list(filter(None, [explain(sent, turns)]))


def explain(sent: SentRequest, turns: Sequence[RecordedTurn]) -> Explanation | None:
    """Explain why none of the turns holds a request.

    Return None if one holds it by now, or differs only in noise that replay does not mind.
    """
    live = ParsedRequest.from_sent(sent)
    if sent.key and any(sent.key in turn.recording.file for turn in turns):
        return None
    if not turns:
        return Explanation(sent, live, "nothing is recorded for the test")
    near = nearest.find(sent, live, turns)
    if not near:
        return Explanation(sent, live, "no recording is near")

    turn, *rivals = near
    found = compare_requests(turn.asked, live)
    if sent.status == DRIFT and all(change.is_noise for change in found):
        return None
    found = found or compare_spelling(turn.asked, live)
    if found:
        return Explanation(sent, live, causes.describe_cause(found), turn, found, rivals, turns)
    if sent.key:
        return Explanation(sent, live, "its recording is misnamed", turn, [], rivals, turns)
    if sent.file and turn.is_played:
        return Explanation(sent, live, "it is sent more often than it was recorded", turn)
    return None
