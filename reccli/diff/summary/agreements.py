"""Decides whether two replies agree in their text, their tool calls and how they end."""

from dataclasses import dataclass

from reccli.meaning.compare import Comparison
from reccli.meaning.exchange_meaning import outcome
from reccli.model import Exchange
from reccli.requests.breaches import list_calls


@dataclass(frozen=True)
class Agreement:
    text: bool
    tool_calls: bool
    outcome: bool


def compare_replies(comparison: Comparison) -> Agreement | None:
    if not (comparison.a and comparison.b):
        return None
    a, b = comparison.a.exchange, comparison.b.exchange
    return Agreement(_texts(a) == _texts(b), _calls(a) == _calls(b), _outcomes(a) == _outcomes(b))


def compare_present_parts(a: Exchange, b: Exchange) -> dict[str, bool]:
    """Return whether two replies agree, for each part that either one has.

    Two replies that call no tool do not count as agreeing on tool calls.
    """
    found = {}
    if any(map(any, _texts(a) + _texts(b))):
        found["text"] = _texts(a) == _texts(b)
    if _calls(a) or _calls(b):
        found["tool_calls"] = _calls(a) == _calls(b)
    if any(map(outcome, a.choices + b.choices)) or a.error or b.error:
        found["outcome"] = _outcomes(a) == _outcomes(b)
    return found


def compare_tool_use(a: Exchange, b: Exchange) -> dict[str, bool]:
    """Return whether two replies agree on calling a tool, then on which, then on the arguments.

    Each step is left out unless they agree on the one before.
    """
    first, second = (sorted(list_calls(side), key=lambda call: call.name) for side in (a, b))
    if not (a.choices and b.choices) or not (first or second or a.prompt.tools):
        return {}
    found = {"called_a_tool": bool(first) == bool(second)}
    if first and second:
        found["tool_names"] = [call.name for call in first] == [call.name for call in second]
    if found.get("tool_names"):
        own, others = ([(call.name, call.arguments) for call in calls] for calls in (first, second))
        found["tool_arguments"] = all(own.count(call) == others.count(call) for call in own)
    return found


def _texts(exchange: Exchange) -> list[tuple[str, str]]:
    return [(choice.text, choice.refusal) for choice in exchange.choices]


def _calls(exchange: Exchange) -> list[object]:
    return [(call.name, call.arguments) for call in list_calls(exchange)]


def _outcomes(exchange: Exchange) -> tuple[list[str | None], bool]:
    return list(map(outcome, exchange.choices)), bool(exchange.error)
