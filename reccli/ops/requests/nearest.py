"""Finds which of a test's recorded turns a request was meant for."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from reccli.evidence.runs import Runs
from reccli.model.sent import SentRequest
from reccli.ops.requests.parsed_request import FARTHEST, ParsedRequest
from reccli.recording.reading import Recording
from reccli.recording.turns import Turn
from reccli.wire.patches import identical


@dataclass(frozen=True, eq=False)
class RecordedTurn(Turn):
    """A recorded turn that a request may have been meant for, with what the traces say of it."""

    is_played: bool = False
    is_needed: bool = False  # a test got it for the very request that it holds
    has_true_position: bool = True  # the recorder numbered the file's exchanges as reccli does

    @cached_property
    def asked(self) -> ParsedRequest:
        return ParsedRequest.from_exchange(self.located.exchange)


class Distance(NamedTuple):
    """How far a recorded turn is from a request.

    The fields are compared in order, so the most important comes first.
    """

    is_used_up: bool  # a cassette plays each exchange once
    is_of_another_model: bool
    words: float
    parameters: int
    is_played: bool

    @property
    def is_near(self) -> bool:
        return self.words <= FARTHEST


def list_recorded_turns(recording: Recording, runs: Runs) -> list[RecordedTurn]:
    if recording.naming:  # replay opens a file that is named by its request only to play it
        is_read = runs.opened(recording.file)
        return [RecordedTurn(recording, located, is_read, is_read) for located in recording.located]
    plays = runs.plays(recording.file)
    if any(each.count != len(recording.stored.exchanges) for each in plays):
        return [RecordedTurn(recording, located, has_true_position=False) for located in recording.located]
    played, needed = set[int](), set[int]()
    for each in plays:
        played.update(each.played)
        needed.update(each.exact)
    return [
        RecordedTurn(recording, each, each.position in played, each.position in needed) for each in recording.located
    ]


def find(sent: SentRequest, live: ParsedRequest, turns: Sequence[RecordedTurn]) -> list[RecordedTurn]:
    """Return the turn that is nearest to a request, followed by any turns that are just as near."""
    if played := _played_for(sent, turns):
        return [played]
    last_resort = _only_one_left(live, turns)
    distances = {}
    for turn in turns:
        apart = distance(sent, live, turn)
        if apart.is_near or turn is last_resort:
            distances[turn] = apart
    if not distances:
        return []
    least = min(distances.values())
    first, *others = (turn for turn, apart in distances.items() if apart == least)
    return [first, *(other for other in others if not _is_played_after(other, first))]


def _played_for(sent: SentRequest, turns: Sequence[RecordedTurn]) -> RecordedTurn | None:
    if sent.position is None:
        return None
    index = bisect_left(turns, sent.position, key=lambda turn: turn.located.position)
    for turn in turns[index : index + 1]:
        if turn.has_true_position and turn.located.position == sent.position:
            return turn
    return None


def distance(sent: SentRequest, live: ParsedRequest, turn: RecordedTurn) -> Distance:
    stored = turn.asked
    words = stored.words_apart(live)
    if live.url and stored.endpoint[0] != live.endpoint[0]:
        words = min(1.0, words + FARTHEST / 2)
    is_used_up = bool(sent.file) and turn.is_played and not identical(stored.body, live.body)
    return Distance(is_used_up, stored.model != live.model, words, stored.parameters_apart(live), turn.is_played)


def _only_one_left(live: ParsedRequest, turns: Sequence[RecordedTurn]) -> RecordedTurn | None:
    """Return the only unplayed turn with the request's endpoint and roles, if there is just one.

    That finds a prompt which was rewritten completely.
    """
    if not live.url or not live.roles:
        return None
    left = [turn for turn in turns if not turn.is_played and turn.asked.roles == live.roles]
    if len(left) == 1 and left[0].asked.endpoint == live.endpoint:
        return left[0]
    return None


def _is_played_after(other: RecordedTurn, first: RecordedTurn) -> bool:
    return other.recording is first.recording and identical(other.asked.body, first.asked.body)
