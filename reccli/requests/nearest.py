"""Finds which of a test's recorded turns one request was meant for."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from reccli.evidence.liveness import Liveness, judge_liveness
from reccli.evidence.runs import Runs
from reccli.meaning.masks import Masks
from reccli.model.sent import MISS, SentRequest
from reccli.recording.reading import Recording
from reccli.recording.turns import Turn
from reccli.requests.parsed_request import FARTHEST, ParsedRequest, RequestReader
from reccli.wire.patches import identical


@dataclass(frozen=True, eq=False)
class RecordedTurn(Turn):
    """A recorded turn that a request may have been meant for, with what the traces say of it."""

    masks: Masks = field(default_factory=Masks)
    is_played: bool = False
    is_needed: bool = False  # a test got it for the very request that it holds
    has_true_position: bool = True  # the recorder numbered the file's exchanges as reccli does
    was_enough: bool = False  # it was read in a run in which its test had no miss

    @property
    def position(self) -> int:
        return self.located.position

    @property
    def reader(self) -> RequestReader:
        return RequestReader(self.recording.container, self.masks)

    @cached_property
    def asked(self) -> ParsedRequest:
        return self.reader.read(self.exchange.request)


@dataclass(frozen=True, eq=False)
class LiveRequest:
    sent: SentRequest
    parsed: ParsedRequest  # under the masks of the turns that it is held against


class Distance(NamedTuple):
    """How far a recorded turn is from a request.

    The fields are compared in order, so the most important comes first.
    """

    is_used_up: bool  # a cassette plays each exchange once
    is_of_another_model: bool
    words: float
    is_dead: bool
    other_call_ids: int  # these come from the reply before, so they tell the branches of a conversation apart
    was_not_enough: bool
    parameters: int
    is_played: bool

    @property
    def is_near(self) -> bool:
        return self.words <= FARTHEST


def list_recorded_turns(recording: Recording, runs: Runs, masks: Masks) -> list[RecordedTurn]:
    if recording.naming:  # replay opens a file that is named by its request only to play it
        is_read, was_enough = runs.opened(recording.file), runs.opened_with_no_miss(recording)
        return [RecordedTurn(recording, each, masks, is_read, is_read, True, was_enough) for each in recording.located]
    plays = runs.plays(recording.file)
    if any(each.count != len(recording.stored.exchanges) for each in plays):
        return [RecordedTurn(recording, located, masks, has_true_position=False) for located in recording.located]
    played, needed = set[int](), set[int]()
    for each in plays:
        played.update(each.played)
        needed.update(each.exact)
    return [
        RecordedTurn(recording, each, masks, each.position in played, each.position in needed)
        for each in recording.located
    ]


def find(request: LiveRequest, turns: Sequence[RecordedTurn]) -> list[RecordedTurn]:
    """Return the turn that is nearest to a request, followed by any turns that are just as near."""
    last_resort = _only_one_left(request.parsed, turns)
    distances = {}
    for turn in turns:
        apart = distance(request, turn)
        if apart.is_near or turn is last_resort:
            distances[turn] = apart
    if not distances:
        return []
    least = min(distances.values())
    first, *others = (turn for turn, apart in distances.items() if apart == least)
    return [first, *(other for other in others if not is_played_after(other, first))]


def distance(request: LiveRequest, turn: RecordedTurn) -> Distance:
    stored, live, sent = turn.asked, request.parsed, request.sent
    words = stored.words_apart(live)
    if live.url and not stored.address.has_operation_of(live.address):
        words = min(1.0, words + FARTHEST / 2)
    is_taken = sent.status == MISS and turn.is_played
    return Distance(
        is_used_up=is_taken and bool(sent.file) and not identical(stored.body, live.body),
        is_of_another_model=stored.model != live.model_in_place_of(stored),
        words=words,
        is_dead=judge_liveness(turn.recording, was_opened=turn.is_played) is Liveness.MISNAMED,
        other_call_ids=len(stored.call_ids ^ live.call_ids),
        was_not_enough=not turn.was_enough,
        parameters=stored.parameters_apart(live),
        is_played=is_taken,
    )


def _only_one_left(live: ParsedRequest, turns: Sequence[RecordedTurn]) -> RecordedTurn | None:
    """Return the only unplayed turn with the request's endpoint and roles, if there is just one.

    That finds a prompt which was rewritten completely.
    """
    if not live.url or not live.roles:
        return None
    left = [turn for turn in turns if not turn.is_played and turn.asked.roles == live.roles]
    left = [turn for turn in left if not turn.recording.is_misnamed] or left
    if len(left) == 1 and left[0].asked.has_address_of(live):
        return left[0]
    return None


def is_played_after(other: RecordedTurn, first: RecordedTurn) -> bool:
    """Tell whether two turns hold the same request in one file, so that replay takes them in order."""
    return other.recording is first.recording and identical(other.asked.body, first.asked.body)
