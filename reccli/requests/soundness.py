"""The one rule for whether a model's reply is sound, for `diff --summary`, its gates and `ls --totals`.

A reply is sound only if it is there, has no error, ended for a reason that its dialect lists as normal, holds an
answer, is no refusal, and meets every demand of its request. Each way of falling short is a kind of `Fault`.
"""

import math
import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from reccli.dialects import endpoints
from reccli.meaning.exchange_meaning import outcome
from reccli.model import Choice, Exchange
from reccli.model.demands import Demand, DemandKind
from reccli.model.reply import BlockedPrompt
from reccli.recording.exchanges import LocatedExchange
from reccli.requests import breaches
from reccli.wire.patches import lookup


class Fault(StrEnum):
    """The kinds of fault. A name in lower case is a key of the JSON, and a value is the label of a row."""

    MISSING = "missing replies"
    ERRORS = "errors"
    CUT_OFF = "replies cut off"
    EMPTY = "empty replies"
    REFUSED = "refusals"
    INVALID_TOOL_CALLS = "invalid tool calls"
    INVALID_FORMAT = "invalid format"
    BROKEN_DEMANDS = "broken demands"


class Check(NamedTuple):
    """One thing about a reply that could have a fault. Each tool call is such a thing."""

    fault: Fault
    why: str | None  # what is wrong, or None if nothing is


_OF_ANY_REPLY = (Fault.ERRORS, Fault.CUT_OFF, Fault.EMPTY, Fault.REFUSED)
_ALL_PASSED = tuple(Check(fault, None) for fault in _OF_ANY_REPLY)
_FORMATS = (DemandKind.JSON, DemandKind.PATTERN)
# These let a server give more, or choose a form that every client takes. A sound model may leave them unused.
_PERMISSIONS = (DemandKind.REASONING_SHOWN, DemandKind.REASONING_BUDGET, DemandKind.FIELD, DemandKind.BASE64)
_CHECKED_APART = (*_FORMATS, *_PERMISSIONS, DemandKind.TOOLS, DemandKind.STATED)  # a reply need not restate a setting

# These only sort the endings that are not normal into kinds.
_REFUSING = re.compile(r"filter|safety|refusal|guardrail|recitation|blocklist|prohibited|spii|toxic|armor")
_OUT_OF_ROOM = re.compile(r"length|limit|context_window")
_BAD_CALL = re.compile(r"function_call|tool_call|tool_use")

_THOUGHTS = re.compile(r"\A\s*<(think|thinking)>.*?(?:</\1>|\Z)", re.DOTALL)  # many servers leave them in the text
_ENDING_AS_A_CALL = ("tool_calls", "tool_call", "tool_use", "function_call", "requires_action")
_PAUSING = ("pause_turn", "compaction")  # the provider stops in the midst of its own work, and goes on when asked


def read_demands(reply: LocatedExchange) -> list[Demand]:
    """Return what a reply's own request asked of it. There is nothing if that was not recorded."""
    exchange = reply.exchange
    return [] if exchange.request.body is None else reply.read_demands(exchange.request.body, exchange.prompt)


def is_faulty(reply: LocatedExchange) -> bool:
    return any(check.why for check in check_reply(reply, read_demands(reply)))


def is_judged(exchange: Exchange) -> bool:
    """Tell whether a model was asked for a reply. A download is no such call, and a followed reply is another's."""
    return (exchange.is_model_call or _is_unanswered(exchange)) and not exchange.is_scored


def _is_unanswered(exchange: Exchange) -> bool:
    """Tell whether a request went to a model, and something other than a model's reply came back."""
    request = exchange.request
    if exchange.is_model_call:
        return False
    if not request.url and exchange.kind == "unknown":  # a log may have no URL
        return bool(exchange.prompt.messages)
    return endpoints.find_endpoint(request.url or "", request.body) is not None


def check_reply(reply: LocatedExchange, demands: Sequence[Demand]) -> Iterator[Check]:
    """Yield every check that applies to a reply. It is sound if none finds a fault."""
    exchange = reply.exchange
    if not is_judged(exchange):
        return
    if isinstance(exchange.error, BlockedPrompt):
        yield from (Check(Fault.ERRORS, None), Check(Fault.REFUSED, str(exchange.error)))
        return
    if exchange.error:
        yield Check(Fault.ERRORS, str(exchange.error))
        return

    if faults := dict(reversed(list(_find_faults_of_the_whole(reply)))):  # the first of each kind
        yield from (Check(fault, faults.get(fault)) for fault in Fault if fault in faults or fault in _OF_ANY_REPLY)
    else:
        yield from _ALL_PASSED
    yield from _check_calls(exchange, demands)
    formats = [demand for demand in demands if demand.kind in _FORMATS]
    if formats and breaches.list_answers(exchange):
        yield Check(Fault.INVALID_FORMAT, next((each.fault for each in _find_certain(formats, reply)), None))
    if others := [demand for demand in demands if _is_binding(demand, exchange)]:
        broken = (f"`{each.demand.parameter}`: {each.fault}" for each in _find_certain(others, reply))
        yield Check(Fault.BROKEN_DEMANDS, next(broken, None))


def _find_faults_of_the_whole(reply: LocatedExchange) -> Iterator[tuple[Fault, str]]:
    exchange = reply.exchange
    for problem in exchange.problems:
        if problem.code == "cut-short":
            yield Fault.CUT_OFF, problem.message
        elif problem.code in ("unreadable-event", "bad-framing"):
            yield Fault.ERRORS, problem.message
    if exchange.kind == "embeddings":
        yield from _find_faults_of_vectors(exchange)
    elif _is_unanswered(exchange) or (exchange.kind == "completion" and not exchange.choices):
        yield Fault.EMPTY, "it holds no reply of a model"
    for choice in exchange.choices:
        yield from _find_faults_of_a_choice(choice, reply.dialect.NORMAL_ENDINGS if reply.dialect else ())


def _find_faults_of_vectors(exchange: Exchange) -> Iterator[tuple[Fault, str]]:
    vectors = exchange.summary.value if exchange.summary else []
    if not vectors or not all(any(vector) and math.isfinite(sum(vector)) for vector in vectors):
        yield Fault.EMPTY, "an embedding is missing, all zeros, or not numbers"


def _find_faults_of_a_choice(choice: Choice, normal: Sequence[str | int | None]) -> Iterator[tuple[Fault, str]]:
    ending = str(choice.finish_reason).lower()
    if choice.refusal.strip():
        yield Fault.REFUSED, f"it refuses: {' '.join(choice.refusal.split())[:100]}"
    elif ending not in [str(each).lower() for each in normal]:
        fault, why = _describe_bad_ending(choice, ending)
        yield fault, why
        if fault is Fault.CUT_OFF and not _holds_an_answer(choice):  # which is worse than a part of an answer
            yield Fault.EMPTY, _describe_emptiness(choice)
    elif ending in _ENDING_AS_A_CALL and not choice.tool_calls:
        yield Fault.INVALID_TOOL_CALLS, "it ends as a tool call, and has none"
    elif not _holds_an_answer(choice) and ending not in _PAUSING:
        yield Fault.EMPTY, _describe_emptiness(choice)


def _holds_an_answer(choice: Choice) -> bool:
    return bool(_THOUGHTS.sub("", choice.text).strip() or choice.tool_calls or choice.media)


def _describe_emptiness(choice: Choice) -> str:
    return "it has only reasoning" if (choice.reasoning + choice.text).strip() else "it has no text and no tool call"


def _describe_bad_ending(choice: Choice, ending: str) -> tuple[Fault, str]:
    if choice.finish_reason is None:
        return Fault.CUT_OFF, "it does not say that it has ended"
    why = f"it ended with {choice.finish_reason}"
    if _REFUSING.search(" ".join([ending, *choice.notes])):  # some APIs give the real reason beside the ending
        return Fault.REFUSED, why
    if outcome(choice) == "length" or _OUT_OF_ROOM.search(ending):
        return Fault.CUT_OFF, "it reached the limit of tokens"
    return Fault.INVALID_TOOL_CALLS if _BAD_CALL.search(ending) else Fault.ERRORS, why


def _check_calls(exchange: Exchange, demands: Sequence[Demand]) -> Iterator[Check]:
    unparsed = next((problem.message for problem in exchange.problems if problem.code == "bad-arguments"), None)
    for call in breaches.list_calls(exchange):
        why = breaches.find_fault_in_call(demands, call)
        yield Check(Fault.INVALID_TOOL_CALLS, why or (unparsed if isinstance(call.arguments, str) else None))


def _is_binding(demand: Demand, exchange: Exchange) -> bool:
    if demand.kind is DemandKind.LOGPROBS:  # servers give none for a tool call
        return not breaches.list_calls(exchange)
    if demand.kind is DemandKind.MAX_TOKENS:  # local servers take 0 for no limit
        return bool(demand.value)
    if demand.kind is DemandKind.STREAMED:  # if the body does not say, the URL or the SDK chooses
        return lookup(exchange.request.body, demand.parameter) is demand.value
    return demand.kind not in _CHECKED_APART and breaches.can_be_checked(demand)


def _find_certain(demands: Sequence[Demand], reply: LocatedExchange) -> list[breaches.Breach]:
    return [breach for breach in breaches.find_breaches(demands, reply) if breach.is_certain]
