"""One short row per exchange, and the filters that choose them."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from reccli.dialects import prompts
from reccli.model import Exchange, ToolCall
from reccli.recording.reading import Recording
from reccli.wire import json_text

GIST_LENGTH = 100


class Row(NamedTuple):
    file: str
    exchange: int
    of: int  # how many exchanges the file has
    test_id: str | None
    model: str | None
    kind: str
    chunks: int | None
    input_tokens: int | None
    output_tokens: int | None
    logprobs: bool
    gist: str
    warnings: list[str]


class Total(NamedTuple):
    model: str | None
    exchanges: int
    chunks: int
    input_tokens: int
    output_tokens: int


class Filter(NamedTuple):
    model: str | None = None
    test: str | None = None
    kind: str | None = None
    logprobs: bool = False
    grep: re.Pattern[str] | None = None

    def admits(self, exchange: Exchange) -> bool:
        return (
            (not self.model or _contains(self.model, exchange.model, exchange.requested_model))
            and (not self.test or _contains(self.test, exchange.test_id or exchange.file))
            and (not self.kind or exchange.kind == self.kind)
            and (not self.logprobs or any(choice.tokens for choice in exchange.choices))
            and (not self.grep or any(map(self.grep.search, _texts(exchange))))
        )


def _contains(part: str, *names: str | None) -> bool:
    return any(part.lower() in name.lower() for name in names if name)


def _texts(exchange: Exchange) -> Iterator[str]:
    for choice in exchange.choices:
        yield from (choice.text, choice.reasoning, choice.refusal, *map(call_text, choice.tool_calls))
    for message in prompts.conversation(exchange.request):
        yield from (message.text, *map(call_text, message.tool_calls))
    if exchange.summary:
        yield from (exchange.summary.headline, *exchange.summary.details)
    if exchange.error:
        yield str(exchange.error)


def call_text(call: ToolCall) -> str:
    return f"{call.name}({call.arguments if isinstance(call.arguments, str) else json_text.readable(call.arguments)})"


def gist(exchange: Exchange) -> str:
    """The start of the reply, on one line."""
    text = ""
    if exchange.choices:
        choice = exchange.choices[0]
        calls = ", ".join(map(call_text, choice.tool_calls))
        text = choice.text.strip() or choice.refusal or (calls and f"→ {calls}")
        text = text or (choice.reasoning and f"(reasoning) {choice.reasoning}")
    text = text or str(exchange.error or (exchange.summary.headline if exchange.summary else ""))
    return " ".join(text[: 4 * GIST_LENGTH].split())[:GIST_LENGTH]


def output_tokens(exchange: Exchange) -> int | None:
    """As the provider counts them, else as many as have logprobs."""
    if exchange.usage and exchange.usage.output is not None:
        return exchange.usage.output
    return sum(len(choice.tokens) for choice in exchange.choices) or None


def rows(chosen: Filter, recording: Recording) -> list[Row]:
    exchanges = recording.exchanges
    return [
        Row(
            exchange.file,
            exchange.number,
            len(exchanges),
            exchange.test_id,
            exchange.model,
            exchange.kind,
            exchange.chunks,
            exchange.usage.input if exchange.usage else None,
            output_tokens(exchange),
            any(choice.tokens for choice in exchange.choices),
            gist(exchange),
            [problem.message for problem in exchange.problems],
        )
        for exchange in exchanges
        if chosen.admits(exchange)
    ]


def totals(listed: Iterable[Row]) -> list[Total]:
    """By model, the most used first."""
    sums: dict[str | None, list[int]] = {}
    for row in listed:
        counts = (1, row.chunks or 0, row.input_tokens or 0, row.output_tokens or 0)
        sums[row.model] = [total + count for total, count in zip(sums.get(row.model, [0] * 4), counts, strict=True)]
    return sorted((Total(model, *counts) for model, counts in sums.items()), key=lambda total: -total.exchanges)
