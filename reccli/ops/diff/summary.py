"""`diff --summary`: adds up the figures of many pairs."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import median

from reccli.model import Exchange
from reccli.ops import listing
from reccli.ops.diff import agreements, divergence
from reccli.ops.diff.compare import Comparison
from reccli.ops.diff.divergence import Divergence, Position
from reccli.wire import json_text

ENOUGH_PROMPTS = 30  # with 10, the 95% interval holds the true mean only about 90% of the time

# Student's t for a two-sided 95% interval, from one degree of freedom on. Past these, a series is within 0.1%.
_STUDENT = (12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228)


@dataclass
class Share:
    same: int = 0
    total: int = 0


@dataclass
class PromptFigures:
    """The compared positions of one prompt, however often it was asked.

    The prompt is the unit because the tokens of one reply are far from independent.
    """

    label: str
    pair: int  # the first that asked it
    positions: list[Position] = field(default_factory=list)

    @property
    def kls(self) -> list[float]:
        return [each.kl for each in self.positions if each.kl is not None]

    @property
    def kl(self) -> float:
        return sum(self.kls) / max(1, len(self.kls))


@dataclass
class Totals:
    input: int = 0
    output: int = 0
    speeds: list[float] = field(default_factory=list)

    def add(self, exchange: Exchange) -> None:
        self.input += (exchange.usage and exchange.usage.input) or 0
        self.output += listing.output_tokens(exchange) or 0
        if exchange.timings and exchange.timings.output_per_second:
            self.speeds.append(exchange.timings.output_per_second)

    @property
    def speed(self) -> float | None:
        return median(self.speeds) if self.speeds else None


class DiffSummary:
    def __init__(self, a: str, b: str) -> None:
        self.names = a, b
        self.pairs = 0
        self.alone: Counter[str] = Counter()
        self.other_prompts = 0  # pairs with logprobs that say nothing, since their prompts differ
        self.agree = {"text": Share(), "tool_calls": Share(), "outcome": Share()}
        self.totals = Totals(), Totals()
        self.noise_floor: Divergence | None = None
        self._prompts: dict[str, PromptFigures] = {}

    def add(self, comparison: Comparison) -> None:
        if not (comparison.a and comparison.b):
            self.alone["ambiguous" if comparison.ambiguous else "unpaired"] += 1
            return
        self.pairs += 1
        a, b = comparison.a.exchange, comparison.b.exchange
        for name, is_same in agreements.compare_present_parts(a, b).items():
            self.agree[name].same += is_same
            self.agree[name].total += 1
        self.totals[0].add(a)
        self.totals[1].add(b)
        if comparison.positions:
            asked = [[message.role, message.text] for message in a.prompt.messages]
            label = asked[-1][1] if asked else a.file
            key = json_text.readable(asked or a.file)
            self._prompts.setdefault(key, PromptFigures(label, self.pairs)).positions += comparison.positions
        elif comparison.tokens and comparison.prompts_differ:
            self.other_prompts += 1

    def add_reruns(self, comparisons: Iterable[Comparison]) -> None:
        """Measure the noise floor from comparisons of a model with itself."""
        found = []
        for comparison in comparisons:
            found += comparison.positions
        self.noise_floor = divergence.pooled(found)

    @property
    def prompts(self) -> list[PromptFigures]:
        """The figures of each prompt, the highest divergence first."""
        return sorted(self._prompts.values(), key=lambda prompt: -prompt.kl)

    @property
    def divergence(self) -> Divergence | None:
        found = []
        for prompt in self._prompts.values():
            found += prompt.positions
        return divergence.pooled(found)

    @property
    def interval(self) -> tuple[float, float] | None:
        return clustered_interval([prompt.kls for prompt in self._prompts.values() if prompt.kls])


def clustered_interval(clusters: Sequence[Sequence[float]]) -> tuple[float, float] | None:
    """Return a 95% interval for the mean of all values, by the cluster-robust standard error.

    It is cut off at zero, since no divergence is negative.
    """
    count = len(clusters)
    if count < 2:
        return None
    size = sum(map(len, clusters))
    mean = sum(map(sum, clusters)) / size
    squares = sum((sum(cluster) - mean * len(cluster)) ** 2 for cluster in clusters)
    margin = _student(count - 1) * math.sqrt(squares * count / (count - 1)) / size
    return max(0.0, mean - margin), mean + margin


def _student(freedom: int) -> float:
    if freedom <= len(_STUDENT):
        return _STUDENT[freedom - 1]
    return 1.96 + 2.372 / freedom + 3.0 / freedom**2
