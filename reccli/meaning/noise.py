"""Names the kinds of noise in which two exchanges differ, when they are the same in meaning."""

from collections.abc import Iterator

from reccli.dialects import summaries
from reccli.dialects.common import volatile
from reccli.meaning.operands import DiffOperand
from reccli.meaning.prompt_meaning import DELIVERY
from reccli.model import Exchange, Json, ToolCall, ToolResult
from reccli.wire import multipart
from reccli.wire.patches import identical, lookup

STORAGE = "how it is stored"
IGNORED = "what --ignore set aside"


def kinds(a: DiffOperand, b: DiffOperand, *, differs_where_masked: bool) -> tuple[str, ...]:
    """Return the kinds of noise in which two exchanges differ."""
    first, second = _noise(a.exchange), _noise(b.exchange)
    if a.exchange.streamed != b.exchange.streamed:  # these two would only say that again
        for implied in ("chunking", "stream"):
            del first[implied], second[implied]
    found = [kind for kind in first | second if not identical(first.get(kind), second.get(kind))]
    found += _one_sided(a.exchange, b.exchange)
    if differs_where_masked:
        found.append("masked values")
    return tuple(dict.fromkeys(found)) or (STORAGE,)


def explains_missing_usage(a: Exchange, b: Exchange) -> bool:
    """Tell whether `stream_options` could explain why only one stream reports its usage.

    A bare body does not show what was asked for, so it always could.
    """
    if bool(a.usage) == bool(b.usage) or not a.streamed:
        return False
    if a.request.body is None or b.request.body is None:
        return True
    return bool(a.prompt.parameters.get("stream_options") != b.prompt.parameters.get("stream_options"))


def _noise(exchange: Exchange) -> dict[str, Json]:
    found: dict[str, Json] = {"ids": _prompt_ids(exchange), "times": []}
    for word, stored in exchange.rest.volatile.items():
        found[word] = [*found.get(word, ()), *stored]
    if exchange.summary:
        for _, noise, value in volatile.find(exchange.summary.value, summaries.VOLATILE.get(exchange.kind, {})):
            found.setdefault(noise.word, []).append(value)
    found["streaming"] = exchange.streamed
    found["chunking"] = exchange.chunks
    for name in DELIVERY:
        found[name] = exchange.prompt.parameters.get(name)
    found["headers"] = [dict(exchange.request.headers), dict(exchange.headers), found.get("headers")]
    found["test ids"] = exchange.test_id
    if isinstance(exchange.request.body, str):
        found["the multipart boundary"] = multipart.boundary(exchange.request.body)
    return found


def _prompt_ids(exchange: Exchange) -> list[Json]:
    ids = [value for name, value in exchange.prompt.parameters.items() if name.startswith("previous_")]
    for message in exchange.prompt.messages:
        ids.append(lookup(message.rest, "id"))
        for part in message.parts:
            if isinstance(part, ToolCall):
                ids.append(part.id)
            elif isinstance(part, ToolResult):
                ids.append(part.call_id)
    return list(filter(None, ids))


def _one_sided(a: Exchange, b: Exchange) -> Iterator[str]:
    if a.dialect != b.dialect:
        yield "the dialect"
    if (a.request.body is None) != (b.request.body is None):
        yield "a request that one side lacks"
    elif a.request.url != b.request.url and a.streamed == b.streamed:
        yield "ids or credentials in the URL"
    if bool(a.usage) != bool(b.usage):
        yield "usage that one side lacks"
