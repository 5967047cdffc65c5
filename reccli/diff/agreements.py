"""Decides whether two replies agree. The table of `--models`, the summary and `--close` all ask here."""

from collections.abc import Iterable
from dataclasses import dataclass

from reccli.meaning.compare import Comparison
from reccli.meaning.exchange_meaning import outcome
from reccli.model import Choice, Exchange, Json, ToolCall
from reccli.requests.breaches import list_calls


@dataclass(frozen=True)
class Agreement:
    """Whether two replies agree, by the name of each part."""

    same: dict[str, bool]  # text, tool_calls and outcome, even where neither reply has any
    judged: dict[str, bool]  # the parts that either reply has, and the steps of tool use; none for a scored reply
    prompts_differ: bool

    @property
    def counted(self) -> dict[str, bool]:
        """The parts that count towards a total. Replies to different prompts say nothing about the models."""
        return {} if self.prompts_differ else self.judged


def compare_replies(comparison: Comparison) -> Agreement | None:
    """Return how far the replies of a pair agree, or None if a side is missing."""
    if not (comparison.a and comparison.b):
        return None
    a, b = comparison.a.exchange, comparison.b.exchange
    same = {
        "text": list(map(_text, a.choices)) == list(map(_text, b.choices)),
        "tool_calls": _calls(list_calls(a)) == _calls(list_calls(b)),
        "outcome": _outcomes(a) == _outcomes(b),
    }
    judged = {}
    if not comparison.is_scored:  # a reply that was given to the model agrees by construction
        present = _list_parts(a) | _list_parts(b)
        judged = {part: same[part] for part in present} | _compare_tool_use(a, b)
    return Agreement(same, judged, comparison.prompts_differ)


def say_the_same(a: Choice, b: Choice) -> bool:
    """Tell whether two choices agree in their text and their tool calls."""
    return _text(a) == _text(b) and _calls(a.tool_calls) == _calls(b.tool_calls)


def _list_parts(exchange: Exchange) -> set[str]:
    """Return the parts that a reply has. Two replies that call no tool do not count as agreeing on tool calls."""
    parts = set()
    if any(choice.text or choice.refusal for choice in exchange.choices):
        parts.add("text")
    if list_calls(exchange):
        parts.add("tool_calls")
    if exchange.error or any(map(outcome, exchange.choices)):
        parts.add("outcome")
    return parts


def _compare_tool_use(a: Exchange, b: Exchange) -> dict[str, bool]:
    """Return whether two replies agree on calling a tool, then on which, then on the arguments, in any order.

    Each step is left out unless they agree on the one before.
    """
    first, second = _calls(list_calls(a)), _calls(list_calls(b))
    if not (a.choices and b.choices) or not (first or second or a.prompt.tools):
        return {}
    steps = {"called_a_tool": bool(first) == bool(second)}
    if first and second:
        steps["tool_names"] = sorted(name for name, _ in first) == sorted(name for name, _ in second)
    if steps.get("tool_names"):
        steps["tool_arguments"] = all(first.count(call) == second.count(call) for call in first)
    return steps


def _text(choice: Choice) -> tuple[str, str]:
    return choice.text, choice.refusal


def _calls(calls: Iterable[ToolCall]) -> list[tuple[str, Json]]:
    return [(call.name, call.arguments) for call in calls]


def _outcomes(exchange: Exchange) -> tuple[list[str | None], bool]:
    return list(map(outcome, exchange.choices)), bool(exchange.error)
