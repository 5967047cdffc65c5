"""Finds the changes of a prompt that only repeat a change of an earlier reply."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reccli.diff.review import hunks
from reccli.meaning.compare import Comparison
from reccli.meaning.differences import Difference
from reccli.meaning.exchange_meaning import choice_meaning
from reccli.meaning.operands import DiffOperand
from reccli.model import Json
from reccli.wire import json_text
from reccli.wire.patches import lookup, walk

_SHORTEST_QUOTE = 20  # characters; outside the model's own messages, a shorter value may recur by chance


class _Replies(NamedTuple):
    comparison: Comparison
    a: set[str]  # every value in that side's reply
    b: set[str]


class ChangedReplies:
    """The replies that a review shows as changed, by the test or the file that they belong to."""

    def __init__(self, comparisons: Sequence[Comparison]) -> None:
        self._by_owner: dict[str, list[_Replies]] = {}
        for comparison in comparisons:
            if comparison.a and comparison.b and any(each.location[:1] == ("choices",) for each in comparison.changes):
                replies = _Replies(comparison, set(_values(comparison.a)), set(_values(comparison.b)))
                self._by_owner.setdefault(comparison.owner, []).append(replies)

    def find_source(self, change: Difference, later: Comparison) -> DiffOperand | None:
        """Return the earlier exchange whose reply, on each side, has the value that the later prompt has there."""
        if change.location[:1] != ("prompt",) or not (later.a and later.b) or not _may_be_a_quote(change, later):
            return None
        old, new = _as_key(change.a), _as_key(change.b)
        for replies in reversed(self._by_owner.get(later.owner, ())):
            is_quoted = (change.only == "b" or old in replies.a) and (change.only == "a" or new in replies.b)
            has_changed = (change.only != "b" and old not in replies.b) or (change.only != "a" and new not in replies.a)
            if is_quoted and has_changed and all(map(_is_earlier, replies.comparison.sides, later.sides)):
                return replies.comparison.b
        return None


def _is_earlier(first: DiffOperand, second: DiffOperand) -> bool:
    if first.exchange.file == second.exchange.file:
        return first.exchange.number < second.exchange.number
    return len(first.exchange.prompt.messages) < len(second.exchange.prompt.messages)


def _may_be_a_quote(change: Difference, later: Comparison) -> bool:
    is_added_message = change.only == "b" and len(change.location) == 2
    messages = later.sides[-1 if is_added_message else 0].exchange.prompt.messages
    message = lookup(list(messages), *change.location[1:2])
    if getattr(message, "role", None) == "assistant":
        return True
    return max(len(_as_key(change.a)), len(_as_key(change.b))) >= _SHORTEST_QUOTE


def _values(side: DiffOperand) -> Iterator[str]:
    for choice in side.exchange.choices:
        if choice.reasoning:
            yield _as_key({"type": "reasoning"})  # how a message that quotes it lists that part
        in_its_text = [embedded.value for embedded in hunks.find_json(choice.text)]
        for _, value in walk([choice_meaning(choice), *in_its_text]):
            yield _as_key(value)


def _as_key(value: Json) -> str:
    """Return a value in a form that is the same in a reply and in the message that quotes it."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, dict) and value.keys() >= {"text", "tool_calls"}:
        value = [str(value["text"]).strip(), value["tool_calls"]]
    return json_text.readable(value, sort_keys=True)
