"""A test's turns as one conversation: each message once, in order."""

from collections.abc import Sequence
from dataclasses import dataclass

from reccli.model import Message
from reccli.recording import turns
from reccli.recording.turns import Turn


@dataclass(frozen=True)
class Step:
    turn: Turn
    messages: Sequence[Message]  # those that no earlier step has shown
    follows: Turn | None
    is_abandoned: bool  # the conversation went on from the same point by another way


def steps(found: Sequence[Turn], *, in_order: bool) -> list[Step]:
    """Unless the turns are `in_order` already, each follows the one that it quotes."""
    parents = {turn: _parent(turn, found) for turn in found}
    if not in_order or any(parent and found.index(parent) > found.index(turn) for turn, parent in parents.items()):
        found = _depth_first(found, parents)
    continued = set(parents.values())
    result: list[Step] = []
    for turn in found:
        parent = parents[turn]
        rivals = [other for other in found if other in continued and _is_an_alternative(other, turn, parents)]
        messages = _new_messages(turn, parent)
        if any(step.turn.said == turn.said and step.follows is parent for step in result):
            messages = ()
        result.append(Step(turn, messages, parent, turn not in continued and bool(rivals)))
    return result


def _parent(turn: Turn, found: Sequence[Turn]) -> Turn | None:
    shorter = [other for other in found if len(other.said) < len(turn.said)]
    quoted = [other for other in shorter if turn.said[: len(other.said)] == other.said and turns.quotes(turn, other)]
    return max(reversed(quoted), key=lambda other: len(other.said), default=None)


def _is_an_alternative(other: Turn, turn: Turn, parents: dict[Turn, Turn | None]) -> bool:
    if parents[turn] is None:
        return other.said == turn.said
    return parents[other] is parents[turn]


def _depth_first(found: Sequence[Turn], parents: dict[Turn, Turn | None]) -> list[Turn]:
    """A dead end comes before the turn that took its place."""
    continued = set(parents.values())
    ranked = sorted(found, key=lambda turn: (turn.exchange.model or "", turn.said, turn in continued))
    ordered = []
    pending = [turn for turn in reversed(ranked) if parents[turn] is None]
    while pending:
        turn = pending.pop()
        ordered.append(turn)
        children = [child for child in ranked if parents[child] is turn]
        children.sort(key=continued.__contains__)
        pending += reversed(children)
    return ordered


def _new_messages(turn: Turn, parent: Turn | None) -> Sequence[Message]:
    messages = turn.exchange.prompt.messages
    if parent is None:
        return messages
    return messages[len(parent.said) + len(turns.answers_to(parent, turn)) :]
