"""The gates of `diff`. A gate that has nothing to judge fails, since it could not otherwise fail at all."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reccli.diff.summary import closeness
from reccli.diff.summary.scorecard import Example, Tally, make_example
from reccli.diff.summary.totals import DiffSummary
from reccli.meaning.compare import Comparison
from reccli.plurals import counted


@dataclass(frozen=True)
class Gates:
    close: bool = False
    no_worse: bool = False
    max_kl: float | None = None

    def __bool__(self) -> bool:
        return self.close or self.no_worse or self.max_kl is not None


@dataclass(frozen=True)
class GateResult:
    flag: str
    holds: bool
    reason: str
    examples: Sequence[Example] = ()

    @property
    def sentence(self) -> str:
        return f"{self.flag} {'holds' if self.holds else 'fails'}: {self.reason}"


class CloseGate:
    """Judges `--close`. Unlike the other gates it needs the pairs themselves, so it is given each in turn."""

    def __init__(self) -> None:
        self.tally = Tally()
        self._pairs = 0

    def add(self, comparison: Comparison) -> str | None:
        """Count a pair, and return the reason why it is not close, or None if it is."""
        pair = 0
        if comparison.a and comparison.b:
            self._pairs += 1
            pair = self._pairs
        objection = closeness.find_objection(comparison)
        self.tally.add(make_example(pair, comparison.sides[-1], objection) if objection else None)
        return objection

    def judge(self) -> GateResult:
        reason = f"{self.tally.passed:,} of {counted(self.tally.total, 'pair')} close"
        holds = self.tally.total > 0 and not self.tally.failed
        return GateResult("--close", holds, reason, self.tally.failed)


def judge(gates: Gates, summary: DiffSummary, close_gate: CloseGate) -> list[GateResult]:
    results = []
    if gates.close:
        results.append(close_gate.judge())
    if gates.no_worse:
        results += list(_find_worse_rows(summary)) or [_judge_without_a_worse_row(summary)]
    if gates.max_kl is not None:
        results.append(_judge_divergence(summary, gates.max_kl))
    return results


def _find_worse_rows(summary: DiffSummary) -> Iterator[GateResult]:
    for fault, discord in summary.discord.items():
        if not discord.is_b_worse:
            continue
        a, b = summary.scores
        of_a, of_b = a.faults[fault].failed, b.faults[fault].failed
        in_both = {example.pair for example in of_a}
        counts = f"{counted(len(discord.only_b), 'request')} for B alone, and {len(discord.only_a):,} for A alone"
        reason = f"{fault.value} in {counts} (p = {discord.chance_of_b:.2g})"
        yield GateResult("--no-worse", False, reason, [example for example in of_b if example.pair not in in_both])


def _judge_without_a_worse_row(summary: DiffSummary) -> GateResult:
    if summary.pairs == summary.scored:
        return GateResult("--no-worse", False, "there is no pair of free replies to judge")
    judged = counted(summary.pairs - summary.scored, "pair")
    return GateResult("--no-worse", True, f"in {judged}, B is on no row worse than chance explains")


def _judge_divergence(summary: DiffSummary, limit: float) -> GateResult:
    if summary.kl is None:
        return GateResult("--max-kl", False, "no pair has logprobs and the same prompt on both sides")
    if summary.kl <= limit:
        return GateResult("--max-kl", True, f"the KL divergence's bound of {summary.kl:.3g} is within {limit:g}")
    worst = []
    for prompt in summary.prompts:
        if prompt.kl > limit:
            worst.append(prompt.example._replace(why=f"{prompt.kl:.3g} nats"))
    return GateResult("--max-kl", False, f"the KL divergence is at least {summary.kl:.3g}, above {limit:g}", worst)
