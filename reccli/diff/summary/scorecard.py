"""Counts what is wrong with each side's replies, and tells whether one side has more of it than chance explains."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple

from reccli.caching import cached_on_owner
from reccli.diff.summary.privacy import Privacy
from reccli.meaning import gists
from reccli.meaning.compare import have_same_body
from reccli.meaning.operands import DiffOperand
from reccli.model.demands import Demand
from reccli.recording.exchanges import LocatedExchange
from reccli.recording.reading import Recording
from reccli.requests import soundness
from reccli.requests.soundness import Check, Fault

CHANCE = 0.05  # a difference that chance gives less often than this is taken for real

# The first token comes with the prompt, so a server reports any speed at all for a reply that has no other.
_LEAST_TIMED_TOKENS = 2
_LEAST_TIMED_SECONDS = 0.001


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


class Costs(NamedTuple):
    input: int = 0
    output: int = 0
    cache_write: int = 0
    speed: float | None = None
    seconds: float | None = None


def read_costs(side: DiffOperand | None) -> Costs:
    if side is None:
        return Costs()
    exchange, usage = side.exchange, side.exchange.usage
    tokens = gists.output_tokens(exchange)
    costs = Costs((usage and usage.input) or 0, tokens or 0, (usage and usage.cache_write) or 0)
    if exchange.error or not (exchange.timings or exchange.origin):  # a quick failure is no speed
        return costs
    speed = exchange.timings.output_per_second if exchange.timings else None
    return costs._replace(
        speed=speed if speed and _can_be_timed(tokens, speed) else None,
        seconds=exchange.origin.seconds if exchange.origin else None,
    )


class Score:
    """One side's column of the scorecard."""

    def __init__(self) -> None:
        self.faults = {fault: Tally() for fault in Fault}
        self.faulty = Tally()
        self.input = self.output = self.cache_write = 0
        self._speeds: list[float] = []
        self._seconds: list[float] = []

    def add(self, example: Example, costs: Costs, checks: Sequence[Check]) -> None:
        """Count a reply, or the lack of one."""
        self._add_costs(costs)
        for fault, why in checks:
            self.faults[fault].add(example._replace(why=why) if why else None)
        whys = [why for _, why in checks if why]
        self.faulty.add(example._replace(why=whys[0]) if whys else None)

    def _add_costs(self, costs: Costs) -> None:
        self.input += costs.input
        self.output += costs.output
        self.cache_write += costs.cache_write
        if costs.speed is not None:
            self._speeds.append(costs.speed)
        if costs.seconds is not None:
            self._seconds.append(costs.seconds)

    @property
    def speed(self) -> float | None:
        return median(self._speeds) if self._speeds else None

    @property
    def seconds(self) -> float | None:
        return median(self._seconds) if self._seconds else None


def _can_be_timed(tokens: int | None, speed: float) -> bool:
    if tokens is None:
        return 0 < speed < _LEAST_TIMED_TOKENS / _LEAST_TIMED_SECONDS
    return tokens >= _LEAST_TIMED_TOKENS and 0 < speed < tokens / _LEAST_TIMED_SECONDS


def check_side(side: DiffOperand | None, other: DiffOperand | None, privacy: Privacy) -> list[Check]:
    """Check one side's reply to a prompt. Its partner's request stands in if it is the same, or the only one."""
    if side is None:
        return [Check(Fault.MISSING, "`rerun` got no result for it")]
    checks = [Check(Fault.MISSING, None)]
    for check in _check_reply(side, other):
        checks.append(check._replace(why=privacy.clean_quote(check.why, side.exchange)) if check.why else check)
    return checks


def _check_reply(side: DiffOperand, other: DiffOperand | None) -> Iterable[Check]:
    if not soundness.is_judged(side.exchange):  # only its partner shows that a model was asked
        return [Check(Fault.ERRORS, str(side.exchange.error or "it is no reply of a model"))]
    if other and _can_stand_in(other, side):
        return soundness.check_reply(_locate(side), _read_demands(other.recording, other.exchange.number))
    return soundness.check_reply(_locate(side), _read_demands(side.recording, side.exchange.number))


def _can_stand_in(other: DiffOperand, side: DiffOperand) -> bool:
    if side.exchange.request.body is None:
        return True
    a, b = other.exchange, side.exchange
    return (a.dialect, a.kind) == (b.dialect, b.kind) and have_same_body(other, side)


@cached_on_owner
def _read_demands(recording: Recording, number: int) -> list[Demand]:
    return soundness.read_demands(recording.located[number])


def _locate(side: DiffOperand) -> LocatedExchange:
    return side.recording.located[side.exchange.number]


@dataclass
class DiscordantPairs:
    """The trials in which only one side has a fault. Those in which both or neither have it say nothing."""

    only_a: set[Hashable] = field(default_factory=set)
    only_b: set[Hashable] = field(default_factory=set)

    def add(self, trial: Hashable, *, in_a: bool, in_b: bool) -> None:
        if in_a != in_b:
            (self.only_a if in_a else self.only_b).add(trial)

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
