"""Holds a reply against the demands of a request, and says how it breaks them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from reccli import patterns
from reccli.errors import ReccliError
from reccli.model import Choice, Exchange, Json, ToolCall
from reccli.model.demands import Demand, OfferedTool, WantedField
from reccli.model.demands import DemandKind as Kind
from reccli.plurals import counted
from reccli.recording.exchanges import LocatedExchange
from reccli.requests import schemas
from reccli.wire import json_text
from reccli.wire.patches import lookup, walk


@dataclass(frozen=True)
class Breach:
    demand: Demand
    fault: str  # what is wrong with the reply, such as "it has no logprobs"
    is_certain: bool = True


class _Doubt(str):
    """A fault that the reply may have, where the recording cannot settle it."""


def find_breaches(demands: Iterable[Demand], reply: LocatedExchange) -> list[Breach]:
    found = []
    for demand in demands:
        if check := _CHECKS.get(demand.kind):
            for fault in check(demand.value, reply):
                found.append(Breach(demand, str(fault), not isinstance(fault, _Doubt)))
    return found


def can_be_checked(demand: Demand) -> bool:
    return demand.kind in _CHECKS


def _check_max_tokens(limit: int, reply: LocatedExchange, beside: int = 0) -> Iterator[str]:
    exchange = reply.exchange
    if exchange.usage and exchange.usage.output is not None:
        if exchange.usage.output + beside > limit * max(1, len(exchange.choices)):
            yield f"it has {counted(exchange.usage.output + beside, 'token')}, and the limit is {limit:,}"
        return
    for choice in exchange.choices:
        arguments = [json_text.readable(call.arguments) for call in choice.tool_calls]
        written = " ".join([choice.reasoning, choice.text, *arguments]).strip()
        if (least := len(choice.tokens) or len(written.split())) > limit:
            yield f"it has at least {counted(least, 'token')}, and the limit is {limit:,}"
        elif not choice.tokens and len(written) > limit:
            yield _Doubt(f"it does not say how many tokens it has, and the limit is {limit:,}")


def _check_max_tokens_with_reasoning(limit: int, reply: LocatedExchange) -> Iterator[str]:
    return _check_max_tokens(limit, reply, beside=_count_reasoning(reply.exchange))


def _count_reasoning(exchange: Exchange) -> int:
    return (exchange.usage and exchange.usage.reasoning) or 0


def _check_min_tokens(least: int, reply: LocatedExchange) -> Iterator[str]:
    exchange = reply.exchange
    most = sum(len(choice.tokens) or len(choice.text) for choice in exchange.choices)
    if exchange.usage and exchange.usage.output is not None:
        most = exchange.usage.output
    if most < least * len(exchange.choices):
        yield f"it has fewer than {counted(least, 'token')}"


def _check_stop(word: str, reply: LocatedExchange) -> Iterator[str]:
    if any(word in choice.text for choice in reply.exchange.choices):
        yield f"it goes on past {json_text.readable(word)}"


def list_calls(exchange: Exchange) -> list[ToolCall]:
    return [call for choice in exchange.choices for call in choice.tool_calls]


def _check_tools(offered: list[OfferedTool], reply: LocatedExchange) -> Iterator[str]:
    built_in = [tool.name for tool in offered if tool.is_built_in]
    for call in list_calls(reply.exchange):
        yield from _check_call(offered, call, f"it calls {call.name}, which is no longer offered")
    for choice in reply.exchange.choices:
        for used in choice.provider_tools:
            if not _is_among(used.name, built_in):
                yield f"it uses {used.name}, which is no longer offered"
        if not built_in and (choice.provider_tools or any(citation.url for citation in choice.citations)):
            yield "it draws on a provider's tool, which is no longer offered"


def _check_call(offered: list[OfferedTool], call: ToolCall, if_not_offered: str) -> Iterator[str]:
    built_in = [tool for tool in offered if tool.is_built_in]
    if namesakes := [tool for tool in offered if tool.name == call.name]:  # several, if each has its own namespace
        yield from min((list(_check_arguments(tool, call)) for tool in namesakes), key=len)
    elif not _is_among(call.name, [tool.name for tool in built_in]):
        may_be_theirs = call.name and any(tool.brings_functions for tool in built_in)
        yield _Doubt(f"only the provider knows whether it offers {call.name}") if may_be_theirs else if_not_offered


def _check_arguments(tool: OfferedTool, call: ToolCall) -> Iterator[str]:
    is_a_function = not (tool.is_built_in or tool.takes_text)
    if is_a_function and not tool.schema and call.arguments and not isinstance(call.arguments, dict):
        yield f"its call of {call.name} has arguments that are no JSON object"
    yield from _check_schema(tool.schema, call.arguments, f"its call of {call.name}")


def list_offered_tools(demands: Sequence[Demand]) -> list[OfferedTool]:
    return next((list(demand.value) for demand in demands if demand.kind is Kind.TOOLS), [])


def find_fault_in_call(demands: Sequence[Demand], call: ToolCall) -> str | None:
    """Return why one tool call is certainly invalid, or None."""
    offered = list_offered_tools(demands)
    # A stored prompt may bring tools, and so may a parameter that was not understood.
    may_have_more = any(demand.kind in (Kind.PROMPT, Kind.UNKNOWN) for demand in demands)
    if not demands or (may_have_more and not offered):
        return None
    faults = _check_call(offered, call, f"it calls {call.name}, which was not offered")
    return next((fault for fault in faults if not isinstance(fault, _Doubt)), None)


def _is_among(name: str, built_in: Iterable[str]) -> bool:
    """Tell whether a call is to a built-in tool, whose full name may have a version, as `web_search_preview` does."""
    return bool(name) and any(full_name.startswith(name) for full_name in built_in)


def _check_schema(schema: Json, value: Json, subject: str) -> Iterator[str]:
    if not schema:
        return
    try:
        for violation in schemas.find_violations(schema, value):
            yield f"{subject} breaks the schema: {violation}"
    except schemas.UnusableSchema:
        yield _Doubt(f"the schema for {subject} is malformed, or refers to another document")


def _check_must_call(_: bool, reply: LocatedExchange) -> Iterator[str]:
    if not all(choice.tool_calls or choice.provider_tools for choice in reply.exchange.choices):
        yield "it calls no tool"


def _check_may_call(allowed: list[str], reply: LocatedExchange) -> Iterator[str]:
    for choice in reply.exchange.choices:
        yield from (f"it calls {call.name}" for call in choice.tool_calls if call.name not in allowed)
        yield from (f"it uses {used.name}" for used in choice.provider_tools if not _is_among(used.name, allowed))


def _check_max_calls(limit: int, reply: LocatedExchange) -> Iterator[str]:
    for choice in reply.exchange.choices:
        if len(choice.tool_calls) > limit:
            yield f"it makes {counted(len(choice.tool_calls), 'call')} at once"


def _check_max_provider_calls(limit: int, reply: LocatedExchange) -> Iterator[str]:
    for choice in reply.exchange.choices:
        if len(choice.provider_tools) > limit:
            yield f"the provider ran {counted(len(choice.provider_tools), 'tool')}, and the limit is {limit:,}"


def list_answers(exchange: Exchange) -> list[str]:
    """Return the final text of each choice that answers, rather than calling a tool or refusing."""
    return [_final_text(choice) for choice in exchange.choices if not choice.tool_calls and not choice.refusal]


def _final_text(choice: Choice) -> str:
    return choice.passages[-1].text if choice.passages else choice.text


def _check_json(schema: Json, reply: LocatedExchange) -> Iterator[str]:
    for text in list_answers(reply.exchange):
        value = json_text.parse_or_keep(text)
        if value is text or (not schema and not isinstance(value, dict | list)):
            yield "its text is not JSON"
        else:
            yield from _check_schema(schema, value, "its text")


def _check_pattern(pattern: str, reply: LocatedExchange) -> Iterator[str]:
    try:
        whole = patterns.compile_pattern(rf"\A(?:{pattern})\Z")
        if not all(patterns.spans(whole, text) for text in list_answers(reply.exchange)):
            yield f"its text does not match {pattern}"
    except ReccliError as error:
        yield _Doubt(error.cause)


def _check_count(wanted: int, reply: LocatedExchange) -> Iterator[str]:
    found, noun = len(reply.exchange.choices), "choice"
    if summary := reply.exchange.summary:
        found, noun = len(lookup(summary.value, "data") or summary.value), "result"
    if found != wanted:
        yield f"it has {counted(found, noun)}, not {wanted:,}"


def _check_logprobs(alternatives: int | None, reply: LocatedExchange) -> Iterator[str]:
    firsts = [choice.tokens[0] for choice in reply.exchange.choices if choice.tokens]
    if not firsts:
        yield "it has no logprobs"
    for token in firsts:
        if alternatives and len(token.top) - alternatives not in (0, 1):  # some servers add the chosen token
            yield f"it has {counted(len(token.top), 'alternative')} for a token, not {alternatives:,}"


def _check_prompt_logprobs(_: bool, reply: LocatedExchange) -> Iterator[str]:
    if not reply.exchange.prompt_tokens:
        yield "it has no logprobs for the prompt"


def shows_reasoning(exchange: Exchange) -> bool:
    return any(choice.reasoning for choice in exchange.choices)


def _check_reasoning_shown(is_wanted: bool, reply: LocatedExchange) -> Iterator[str]:
    if shows_reasoning(reply.exchange) != is_wanted:
        yield "it shows no reasoning" if is_wanted else "it shows its reasoning"


def _check_reasoning_budget(budget: int | None, reply: LocatedExchange) -> Iterator[str]:
    words = [len(choice.reasoning.split()) for choice in reply.exchange.choices]
    spent = _count_reasoning(reply.exchange) or max(words, default=0)
    if isinstance(budget, int) and spent > budget:
        yield f"it reasons for more than {counted(budget, 'token')}"


def _check_usage(_: bool, reply: LocatedExchange) -> Iterator[str]:
    if reply.exchange.usage is None:
        yield "it has no token counts"


def _check_streamed(is_wanted: bool, reply: LocatedExchange) -> Iterator[str]:
    if reply.exchange.streamed != is_wanted:
        yield "it was recorded without streaming" if is_wanted else "it was recorded with streaming"


def _check_media(is_wanted: bool, reply: LocatedExchange) -> Iterator[str]:
    if any(choice.media for choice in reply.exchange.choices) != is_wanted:
        yield "it has only text" if is_wanted else "it has more than text"


def _check_dimensions(wanted: int, reply: LocatedExchange) -> Iterator[str]:
    assert reply.exchange.summary
    for size in {len(vector) for vector in reply.exchange.summary.value} - {wanted}:
        yield f"its embeddings have {counted(size, 'dimension')}, not {wanted:,}"


def _check_base64(is_wanted: bool, reply: LocatedExchange) -> Iterator[str]:
    assert reply.exchange.summary
    if isinstance(reply.exchange.summary.sources[0], str) != is_wanted:
        yield "its embeddings are lists of numbers" if is_wanted else "its embeddings are in base64"


def _check_field(wanted: WantedField, reply: LocatedExchange) -> Iterator[str]:
    holders = [reply.stored.response.value]
    if wanted.item_type:
        holders = [value for _, value in walk(holders) if lookup(value, "type") == wanted.item_type]
    if holders and not any(location[-1:] == (wanted.key,) and value for location, value in walk(holders)):
        yield f"it has no `{wanted.key}`"


def _check_stated(wanted: tuple[str, Json], reply: LocatedExchange) -> Iterator[str]:
    key, value = wanted
    if lookup(reply.stored.response.value, key) != value:
        yield f"it does not say that its {key} is {value}"


_CHECKS: dict[Kind, Callable[[Json, LocatedExchange], Iterator[str]]] = {
    Kind.MAX_TOKENS: _check_max_tokens,
    Kind.MAX_TOKENS_WITH_REASONING: _check_max_tokens_with_reasoning,
    Kind.MIN_TOKENS: _check_min_tokens,
    Kind.STOP: _check_stop,
    Kind.TOOLS: _check_tools,
    Kind.MUST_CALL: _check_must_call,
    Kind.MAY_CALL: _check_may_call,
    Kind.MAX_CALLS: _check_max_calls,
    Kind.MAX_PROVIDER_CALLS: _check_max_provider_calls,
    Kind.JSON: _check_json,
    Kind.PATTERN: _check_pattern,
    Kind.COUNT: _check_count,
    Kind.LOGPROBS: _check_logprobs,
    Kind.PROMPT_LOGPROBS: _check_prompt_logprobs,
    Kind.REASONING_SHOWN: _check_reasoning_shown,
    Kind.REASONING_BUDGET: _check_reasoning_budget,
    Kind.USAGE: _check_usage,
    Kind.STREAMED: _check_streamed,
    Kind.MEDIA: _check_media,
    Kind.DIMENSIONS: _check_dimensions,
    Kind.BASE64: _check_base64,
    Kind.FIELD: _check_field,
    Kind.STATED: _check_stated,
}
