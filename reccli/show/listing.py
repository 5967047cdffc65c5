"""`ls`: makes one short row per exchange, and filters the exchanges."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from reccli import patterns
from reccli.meaning.gists import call_text, gist, output_tokens
from reccli.model import Exchange
from reccli.project.selection import is_of_test, is_part_of
from reccli.recording.reading import Recording


class Row(NamedTuple):  # thousands come back from the workers, and a tuple is quicker to send
    file: str
    exchange: int
    exchanges_in_file: int
    test_id: str | None
    model: str | None
    kind: str
    chunks: int | None
    input_tokens: int | None
    output_tokens: int | None
    logprobs: bool
    gist: str
    warnings: list[str]
    is_faulty: bool = False  # worked out only for totals


@dataclass
class Total:
    model: str | None
    exchanges: int = 0
    chunks: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    faulty: int = 0

    def add(self, row: Row) -> None:
        self.exchanges += 1
        self.chunks += row.chunks or 0
        self.input_tokens += row.input_tokens or 0
        self.output_tokens += row.output_tokens or 0
        self.faulty += row.is_faulty


class Filter(NamedTuple):
    model: str | None = None
    test: str | None = None
    kind: str | None = None
    logprobs: bool = False
    grep: re.Pattern[str] | None = None

    def admits(self, exchange: Exchange) -> bool:
        if self.model and not is_part_of(self.model, exchange.model, exchange.request.model):
            return False
        if self.kind and exchange.kind != self.kind:
            return False
        if self.logprobs and not exchange.has_logprobs:
            return False
        return not self.grep or any(patterns.spans(self.grep, text) for text in _texts(exchange))


def _texts(exchange: Exchange) -> Iterator[str]:
    for choice in exchange.choices:
        yield from (choice.text, choice.reasoning, choice.refusal, *map(call_text, choice.tool_calls))
    for message in exchange.prompt.messages:
        yield from (message.text, message.reasoning, *map(call_text, message.tool_calls))
    if exchange.summary:
        yield from (exchange.summary.headline, *exchange.summary.details)
    if exchange.error:
        yield str(exchange.error)


def rows(chosen: Filter, recording: Recording) -> list[Row]:
    if chosen.test and not is_of_test(chosen.test, recording):
        return []
    exchanges = recording.exchanges
    return [_row(exchange, len(exchanges)) for exchange in filter(chosen.admits, exchanges)]


def judged_rows(chosen: Filter, recording: Recording) -> list[Row]:
    """Return the rows, each with whether its reply has a fault."""
    from reccli.requests.soundness import is_faulty  # a plain `ls` does not pay for this import

    return [row._replace(is_faulty=is_faulty(recording.located[row.exchange])) for row in rows(chosen, recording)]


def _row(exchange: Exchange, exchanges_in_file: int) -> Row:
    return Row(
        file=exchange.file,
        exchange=exchange.number,
        exchanges_in_file=exchanges_in_file,
        test_id=exchange.test_id,
        model=exchange.model,
        kind=exchange.kind,
        chunks=exchange.chunks,
        input_tokens=exchange.usage.input if exchange.usage else None,
        output_tokens=output_tokens(exchange),
        logprobs=exchange.has_logprobs,
        gist=gist(exchange),
        warnings=[problem.message for problem in exchange.problems],
    )


def totals(listed: Iterable[Row]) -> list[Total]:
    """Add up the rows by model, the most used model first."""
    by_model: dict[str | None, Total] = {}
    for row in listed:
        by_model.setdefault(row.model, Total(row.model)).add(row)
    return sorted(by_model.values(), key=lambda total: -total.exchanges)
