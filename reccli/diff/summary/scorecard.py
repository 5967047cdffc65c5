"""Counts what is wrong with each side's replies, and tells whether one side has more of it than chance explains."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from enum import Enum
from statistics import median
from typing import NamedTuple

from reccli.meaning import gists
from reccli.meaning.exchange_meaning import outcome
from reccli.meaning.operands import DiffOperand
from reccli.model import Exchange
from reccli.model.demands import Demand, DemandKind
from reccli.requests import breaches

CHANCE = 0.05  # a difference that chance gives less often than this is taken for real

_FORMATS = (DemandKind.JSON, DemandKind.PATTERN)


class Fault(Enum):
    ERRORS = "errors"
    CUT_OFF = "replies cut off"
    INVALID_TOOL_CALLS = "invalid tool calls"
    INVALID_FORMAT = "invalid format"


class Example(NamedTuple):
    """An exchange that stands behind a count."""

    pair: int  # from 1, or 0 if it has no partner
    file: str
    exchange: int
    exchanges_in_file: int
    why: str = ""


def make_example(pair: int, side: DiffOperand, why: str = "") -> Example:
    return Example(pair, side.exchange.file, side.exchange.number, side.exchanges_in_file, why)


@dataclass
class Tally:
    """How many things were judged, and those of them that failed."""

    total: int = 0
    failed: list[Example] = field(default_factory=list)

    @property
    def passed(self) -> int:
        return self.total - len(self.failed)

    def add(self, failure: Example | None) -> None:
        self.total += 1
        if failure:
            self.failed.append(failure)


class Score:
    """One side's column of the scorecard."""

    def __init__(self) -> None:
        self.faults = {fault: Tally() for fault in Fault}
        self.input = self.output = self.cache_write = 0
        self._speeds: list[float] = []
        self._seconds: list[float] = []

    def add(self, pair: int, side: DiffOperand, other: DiffOperand) -> set[Fault]:
        """Count a reply, and return the kinds of fault that it has."""
        self._add_costs(side.exchange)
        found = set()
        for fault, why in _judge(side, other):
            self.faults[fault].add(make_example(pair, side, why) if why else None)
            if why:
                found.add(fault)
        return found

    def _add_costs(self, exchange: Exchange) -> None:
        self.output += gists.output_tokens(exchange) or 0
        if usage := exchange.usage:
            self.input += usage.input or 0
            self.cache_write += usage.cache_write or 0
        if exchange.timings and exchange.timings.output_per_second:
            self._speeds.append(exchange.timings.output_per_second)
        if exchange.origin:
            self._seconds.append(exchange.origin.seconds)

    @property
    def speed(self) -> float | None:
        return median(self._speeds) if self._speeds else None

    @property
    def seconds(self) -> float | None:
        return median(self._seconds) if self._seconds else None


def _judge(side: DiffOperand, other: DiffOperand) -> Iterator[tuple[Fault, str | None]]:
    """Yield each thing in a reply that could have a fault, with what is wrong with it or else None."""
    exchange = side.exchange
    yield Fault.ERRORS, str(exchange.error) if exchange.error else None
    if exchange.error or not exchange.choices:
        return
    yield Fault.CUT_OFF, _find_cut(exchange)

    demands = read_demands(side, other)
    for call in breaches.list_calls(exchange):
        yield Fault.INVALID_TOOL_CALLS, breaches.find_fault_in_call(demands, call)
    formats = [demand for demand in demands if demand.kind in _FORMATS]
    if formats and breaches.list_answers(exchange):
        broken = breaches.find_breaches(formats, side.recording.located[exchange.number])
        yield Fault.INVALID_FORMAT, next((breach.fault for breach in broken if breach.is_certain), None)


def _find_cut(exchange: Exchange) -> str | None:
    if any(outcome(choice) == "length" for choice in exchange.choices):
        return "it reached the limit of tokens"
    return next((problem.message for problem in exchange.problems if problem.code == "cut-short"), None)


def read_demands(side: DiffOperand, other: DiffOperand) -> list[Demand]:
    """Return what was asked of a reply. If only its partner's request was recorded, that stands in."""
    for asking in (side, other):
        exchange = asking.exchange
        if exchange.request.body is not None:
            return asking.recording.located[exchange.number].read_demands(exchange.request.body, exchange.prompt)
    return []


@dataclass
class DiscordantPairs:
    """The trials in which only one side has a fault. Those in which both or neither have it say nothing."""

    only_a: set[Hashable] = field(default_factory=set)
    only_b: set[Hashable] = field(default_factory=set)

    @property
    def is_b_worse(self) -> bool:
        return self.chance_of_b < CHANCE

    @property
    def chance_of_b(self) -> float:
        """The chance that B has at least this many of the trials if the sides are equally good, by McNemar's test."""
        return _upper_tail(len(self.only_b), len(self.only_a))

    @property
    def chance_of_either(self) -> float:
        """The result of that test for whichever side has more such trials."""
        return min(self.chance_of_b, _upper_tail(len(self.only_a), len(self.only_b)))


def _upper_tail(heads: int, tails: int) -> float:
    tosses = heads + tails
    return float(sum(math.comb(tosses, count) for count in range(tails + 1)) / 2**tosses)
