"""Adds up the figures of many pairs."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from reccli.diff import agreements
from reccli.diff.summary.scorecard import DiscordantPairs, Example, Fault, Score, Tally, make_example
from reccli.meaning import divergence
from reccli.meaning.compare import Comparison
from reccli.meaning.divergence import Divergence, Position
from reccli.meaning.operands import DiffOperand
from reccli.wire import json_text

ENOUGH_PROMPTS = 30  # with 10, the 95% interval holds the true mean only about 90% of the time
WORST_PROMPTS = 5  # how many are listed without --full

_AGREEMENTS = ("text", "tool_calls", "called_a_tool", "tool_names", "tool_arguments", "outcome")

# Student's t for a two-sided 95% interval, from one degree of freedom on. Past these, a series is within 0.1%.
_STUDENT = (12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228)


@dataclass
class PromptFigures:
    """The compared positions of one prompt, however often it was asked.

    The prompt is the unit because the tokens of one reply are far from independent.
    """

    label: str
    example: Example  # the first pair that asked it
    positions: list[Position] = field(default_factory=list)

    @property
    def kls(self) -> list[float]:
        return [each.kl for each in self.positions if each.kl is not None]

    @property
    def kl(self) -> float:
        return sum(self.kls) / max(1, len(self.kls))


class DiffSummary:
    def __init__(self, a: str, b: str) -> None:
        self.names = a, b
        self.pairs = 0
        self.alone: dict[str, list[Example]] = {"ambiguous": [], "unpaired": []}
        self.other_prompts: list[Example] = []  # such pairs say nothing about how alike the models are
        self.scored = 0
        self.agree = {name: Tally() for name in _AGREEMENTS}
        self.scores = Score(), Score()
        self.discord = {fault: DiscordantPairs() for fault in Fault}
        self.noise_floor: Divergence | None = None
        self._prompts: dict[str, PromptFigures] = {}

    def add(self, comparison: Comparison) -> None:
        a, b = comparison.a, comparison.b
        if not (a and b):
            self.alone["ambiguous" if comparison.ambiguous else "unpaired"].append(make_example(0, comparison.sides[0]))
            return
        self.pairs += 1
        example = make_example(self.pairs, b)
        if comparison.is_scored:
            self.scored += 1
        else:
            self._add_faults(a, b)
        if comparison.prompts_differ:
            self.other_prompts.append(example)
        if agreement := agreements.compare_replies(comparison):
            for part, is_same in agreement.counted.items():
                self.agree[part].add(None if is_same else example)
        if comparison.positions:
            asked = [[message.role, message.text] for message in a.exchange.prompt.messages]
            label = asked[-1][1] if asked else a.exchange.file
            key = json_text.readable(asked or a.exchange.file)
            self._prompts.setdefault(key, PromptFigures(label, example)).positions += comparison.positions

    def _add_faults(self, a: DiffOperand, b: DiffOperand) -> None:
        of_a, of_b = self.scores[0].add(self.pairs, a, b), self.scores[1].add(self.pairs, b, a)
        origin = b.exchange.origin or a.exchange.origin
        trial = origin.digest if origin else self.pairs  # the copies of one answer are one trial
        for fault in of_a - of_b:
            self.discord[fault].only_a.add(trial)
        for fault in of_b - of_a:
            self.discord[fault].only_b.add(trial)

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

    def worst_prompts(self, most: int | None) -> list[PromptFigures]:
        """Return the prompts that have a divergence, the highest first."""
        return [prompt for prompt in self.prompts if prompt.kls][:most]

    @cached_property
    def divergence(self) -> Divergence | None:
        """The figures of all positions together. They are worked out once, so every pair must be added first."""
        found = []
        for prompt in self._prompts.values():
            found += prompt.positions
        return divergence.pooled(found)

    @property
    def kl(self) -> float | None:
        found = self.divergence
        return found.kl_lower_bound if found else None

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
