"""Adds up the figures of many pairs."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import median
from typing import NamedTuple

from reccli.diff import agreements
from reccli.diff.summary import answers
from reccli.diff.summary.judge import Judge
from reccli.diff.summary.privacy import Privacy
from reccli.diff.summary.scorecard import (
    Costs,
    DiscordantPairs,
    Example,
    Score,
    Tally,
    check_side,
    make_example,
    read_costs,
)
from reccli.meaning import divergence
from reccli.meaning.compare import Comparison
from reccli.meaning.divergence import Divergence, Position
from reccli.meaning.operands import DiffOperand
from reccli.model import Exchange
from reccli.requests.soundness import Check, Fault, is_judged
from reccli.wire import json_text

ENOUGH_PROMPTS = 30  # with 10, the 95% interval holds the true mean only about 90% of the time
WORST_PROMPTS = 5  # how many are listed without --full

# Tokenizers and chat templates differ by less than this.
_FAR_FEWER_SHARE = 0.6
_FAR_FEWER_TOKENS = 20

_AGREEMENTS = ("answer", "text", "tool_calls", "called_a_tool", "tool_names", "tool_arguments", "outcome")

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


class Spread(NamedTuple):
    """How the divergence is spread over the positions."""

    median: float
    p99: float
    most: float


class Cosines(NamedTuple):
    lowest: float
    median: float


class Trial(NamedTuple):
    """What became of one prompt. A side with no reply and no fault was not asked."""

    a: DiffOperand | None
    b: DiffOperand | None
    faults_of_a: Sequence[str] = ()
    faults_of_b: Sequence[str] = ()
    difference: str = ""  # how the answers differ
    note: str = ""


class FirstSide:
    """A's replies, each checked and scored once however many sides it is compared with."""

    def __init__(self) -> None:
        self._scored: dict[Hashable, tuple[Example, Costs, list[Check]]] = {}

    def check(
        self, a: DiffOperand | None, b: DiffOperand | None, example: Example, trial: Hashable, privacy: Privacy
    ) -> list[Check]:
        key = (a.exchange.file, a.exchange.number) if a else trial
        stand_in = b if a and a.exchange.request.body is None else None
        if key not in self._scored:
            self._scored[key] = example, read_costs(a), check_side(a, stand_in, privacy)
        return check_side(a, stand_in, privacy) if stand_in else self._scored[key][2]

    def merge(self, other: "FirstSide") -> None:
        self._scored = other._scored | self._scored

    @cached_property
    def score(self) -> Score:
        score = Score()
        for example, costs, checks in self._scored.values():
            score.add(example, costs, checks)
        return score


class DiffSummary:
    def __init__(self, names: tuple[str, str], letter: str, first: FirstSide, judge: Judge | None) -> None:
        """`letter` is what sentences call the second side."""
        self.names = names
        self.letter = letter
        self.pairs = 0
        self.alone: dict[str, list[Example]] = {"ambiguous": [], "unpaired": []}
        self.prompts_alone = 0  # the model calls that have no partner, and are not missing one either
        self.other_prompts: list[Example] = []  # such pairs say nothing about how alike the models are
        self.shortened_prompts: list[Example] = []  # of which B read far fewer tokens than A
        self.scored = 0
        self.agree = {name: Tally() for name in _AGREEMENTS}
        self.scores = Score(), Score()
        self.trials: set[Hashable] = set()  # the prompts whose faults count; the copies of one answer are one
        self.agreed_by_trial: dict[Hashable, list[bool]] = {}
        self.discord = {fault: DiscordantPairs() for fault in Fault}
        self.discord_in_all = DiscordantPairs()
        self.noise_floor: Divergence | None = None
        self.with_alternatives: list[list[float]] = []  # the KL by position, for each pair that lists some
        self.with_alternatives_of_a = 0  # the prompts that B was asked too, and that A lists some for
        self.pairs_with_logprobs = 0
        self.first = first
        self._judge = judge
        self._cosines: list[float] = []
        self._prompts: dict[str, PromptFigures] = {}

    def add_pair(self, comparison: Comparison, privacy: Privacy) -> Trial | None:
        """Count a pair, and return what became of it, or None if no model was asked."""
        a, b = comparison.a, comparison.b
        assert a
        assert b
        self.pairs += 1
        example = make_example(self.pairs, b)
        if comparison.prompts_differ:
            self.other_prompts.append(example)
        elif _has_read_far_less(a.exchange, b.exchange):
            self.shortened_prompts.append(example)
        alike = privacy.redact_alike(comparison)
        if agreement := agreements.compare_replies(alike):
            for part, is_same in agreement.counted.items():
                self.agree[part].add(None if is_same else example)
        self._add_positions(comparison.positions, a.exchange, example, privacy)
        self.with_alternatives_of_a += _lists_alternatives(a.exchange) and not comparison.prompts_differ
        if comparison.is_scored:
            self.scored += 1
            return Trial(a, b, note="a given reply was scored")
        if not (is_judged(a.exchange) or is_judged(b.exchange)):
            return None
        origin = b.exchange.origin or a.exchange.origin
        key = origin.digest if origin else self.pairs
        trial = self._add_faults(Trial(a, b), self.pairs, key, privacy)
        if comparison.prompts_differ and not any(_was_edited(side.exchange) for side in (a, b)):
            return trial._replace(note="the prompts differ")
        if not (answers.has_answer(a.exchange) or answers.has_answer(b.exchange)):  # two failures are no agreement
            return trial
        difference = self._compare_answers(alike.sides[0].exchange, alike.sides[1].exchange, privacy)
        self.agree["answer"].add(example._replace(why=difference) if difference else None)
        self.agreed_by_trial.setdefault(key, []).append(not difference)
        return trial._replace(difference=difference or "")

    def add_missing(self, comparison: Comparison, digest: str, privacy: Privacy) -> Trial:
        """Count a prompt whose result is missing on the side that the comparison lacks."""
        difference = "a result is missing"
        self.with_alternatives_of_a += bool(comparison.a and _lists_alternatives(comparison.a.exchange))
        self.agree["answer"].add(make_example(0, comparison.sides[0], difference))
        self.agreed_by_trial.setdefault(digest, []).append(False)
        return self._add_faults(Trial(comparison.a, comparison.b, difference=difference), 0, digest, privacy)

    def add_unpaired(self, comparison: Comparison) -> Trial | None:
        side = comparison.sides[0]
        self.alone["ambiguous" if comparison.ambiguous else "unpaired"].append(make_example(0, side))
        if not side.exchange.is_model_call:
            return None
        self.prompts_alone += 1
        return Trial(comparison.a, comparison.b, note="it has no partner")

    def _add_faults(self, trial: Trial, pair: int, key: Hashable, privacy: Privacy) -> Trial:
        a, b = trial.a, trial.b
        present = [side for side in (a, b) if side]
        examples = make_example(pair, present[0]), make_example(pair, present[-1])
        checks = self.first.check(a, b, examples[0], key, privacy), check_side(b, a, privacy)
        for score, side, example, found in zip(self.scores, (a, b), examples, checks, strict=True):
            score.add(example, read_costs(side), found)
        of_a, of_b = ({fault: why for fault, why in found if why} for found in checks)
        self.trials.add(key)
        self.discord_in_all.add(key, in_a=bool(of_a), in_b=bool(of_b))
        for fault in of_a | of_b:
            self.discord[fault].add(key, in_a=fault in of_a, in_b=fault in of_b)
        return trial._replace(faults_of_a=list(of_a.values()), faults_of_b=list(of_b.values()))

    def _compare_answers(self, a: Exchange, b: Exchange, privacy: Privacy) -> str | None:
        if not (answers.has_answer(a) and answers.has_answer(b)):
            return "only one has an answer"
        if a.kind == b.kind == "embeddings":
            cosines = answers.list_cosines(a, b)
            self._cosines += cosines
            lowest = min(cosines, default=0.0)
            return None if lowest >= answers.LEAST_COSINE else f"the cosine is {lowest:.4f}"
        difference = answers.find_difference(a, b)
        if difference and self._judge:
            objection = self._judge.find_difference(a, b)
            return objection and privacy.clean_quote(objection, b)
        return difference

    def _add_positions(self, positions: Sequence[Position], a: Exchange, example: Example, privacy: Privacy) -> None:
        if not positions:
            return
        self.pairs_with_logprobs += 1
        asked = [[message.role, message.text] for message in a.prompt.messages]
        key = json_text.readable(asked or a.file)
        if key not in self._prompts:
            self._prompts[key] = PromptFigures(privacy.clean_quote(asked[-1][1], a) if asked else a.file, example)
        self._prompts[key].positions += positions
        if any(each.kl is not None and _has_alternatives(each) for each in positions):
            self.with_alternatives.append([each.kl for each in positions if each.kl is not None])

    @property
    def judged(self) -> int:
        """The number of prompts whose faults were counted."""
        return self.scores[1].faulty.total

    @property
    def all_prompts(self) -> int:
        return self.judged + self.scored + self.prompts_alone

    @property
    def cosines(self) -> Cosines | None:
        return Cosines(min(self._cosines), median(self._cosines)) if self._cosines else None

    @cached_property
    def spread(self) -> Spread | None:
        kls = sorted(kl for prompt in self._prompts.values() for kl in prompt.kls)
        return Spread(median(kls), kls[math.ceil(0.99 * len(kls)) - 1], kls[-1]) if kls else None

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


def _was_edited(exchange: Exchange) -> bool:
    """Tell whether `rerun --set` or `--unset` adapted a request. It then still asks the same question."""
    return bool(exchange.origin and exchange.origin.setup.edits)


def _lists_alternatives(exchange: Exchange) -> bool:
    return any(len(token.top) > 1 for choice in exchange.choices[:1] for token in choice.tokens)


def _has_alternatives(position: Position) -> bool:
    """Tell whether both sides list a token other than the one that they chose."""
    return all(any(text != token.text for text, _ in token.top) for token in (position.a, position.b))


def _has_read_far_less(a: Exchange, b: Exchange) -> bool:
    if not (a.usage and a.usage.input and b.usage and b.usage.input):
        return False
    read = b.usage.input + (b.usage.cached or 0) + (b.usage.cache_write or 0)  # some APIs count these apart
    return read < min(a.usage.input * _FAR_FEWER_SHARE, a.usage.input - _FAR_FEWER_TOKENS)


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
