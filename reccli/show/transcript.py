"""Arranges a test's turns as one conversation, with each message once and in order."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from reccli.evidence.liveness import Liveness, judge_liveness
from reccli.model import Message
from reccli.recording import turns
from reccli.recording.turns import Turn

Parents = dict[Turn, Turn | None]  # the turn whose reply each goes on from


@dataclass(frozen=True)
class Step:
    turn: Turn
    messages: Sequence[Message]  # those that no earlier step has shown
    follows: Turn | None
    is_abandoned: bool  # the conversation went on from the same point by another way


def find_dead_twins(found: Sequence[Turn], was_opened: Callable[[str], bool]) -> list[Turn]:
    """Return the turns that replay no longer reads, where a livelier recording holds the same turn of the test."""
    by_place: dict[Hashable, dict[Turn, Liveness]] = {}
    for turn in found:
        if roles := tuple(message.role for message in turn.exchange.prompt.messages):
            liveness = judge_liveness(turn.recording, was_opened=was_opened(turn.recording.file))
            by_place.setdefault((turn.exchange.request.model, roles), {})[turn] = liveness
    dead = []
    for twins in by_place.values():
        best = max(twins.values())
        dead += [turn for turn, liveness in twins.items() if liveness < best]
    return dead


def steps(found: Sequence[Turn], *, in_order: bool) -> list[Step]:
    """Return a step for each turn.

    Unless the turns are `in_order` already, each is placed after the turn that it quotes.
    """
    parents = turns.find_parents({turn: turn.history for turn in found}, Turn.may_follow)
    if not in_order or not _has_parents_first(found, parents):
        found = _depth_first(found, parents)
    continued = set(filter(None, parents.values()))
    points_left = {_starting_point(turn, parents) for turn in continued}

    result, shown = [], set()
    for turn in found:
        parent = parents[turn]
        messages = _new_messages(turn, parent)
        if (parent, turn.history.said) in shown:  # it was asked again
            messages = ()
        shown.add((parent, turn.history.said))
        is_abandoned = turn not in continued and _starting_point(turn, parents) in points_left
        result.append(Step(turn, messages, parent, is_abandoned))
    return result


def _has_parents_first(found: Sequence[Turn], parents: Parents) -> bool:
    seen: set[Turn | None] = {None}
    for turn in found:
        if parents[turn] not in seen:
            return False
        seen.add(turn)
    return True


def _starting_point(turn: Turn, parents: Parents) -> Hashable:
    """Return the point that a turn starts from. Turns that start from the same point are alternatives."""
    return parents[turn] or turn.history.said


def _depth_first(found: Sequence[Turn], parents: Parents) -> list[Turn]:
    """Return the turns with each one followed by those that go on from it.

    A dead end comes before the turn that took its place.
    """
    continued = set(parents.values())
    children: dict[Turn | None, list[Turn]] = {}
    for turn in sorted(found, key=lambda turn: (turn.exchange.model or "", turn.history.said, turn in continued)):
        children.setdefault(parents[turn], []).append(turn)
    ordered, pending = [], children.get(None, [])[::-1]
    while pending:
        turn = pending.pop()
        ordered.append(turn)
        pending += sorted(children.get(turn, ()), key=continued.__contains__)[::-1]
    return ordered


def _new_messages(turn: Turn, parent: Turn | None) -> Sequence[Message]:
    messages = turn.exchange.prompt.messages
    if parent is None:
        return messages
    return messages[len(parent.history.said) + len(turn.find_answer(parent)) :]
