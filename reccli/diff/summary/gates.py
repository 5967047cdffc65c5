"""The gates of `diff --summary`. A gate that has nothing to judge fails, since it could not otherwise fail at all."""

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


def find_objection_to_close(comparison: Comparison, pair: int) -> Example | None:
    """Return a pair that fails `--close` as an example, with the reason. Return None if the pair is close."""
    objection = closeness.find_objection(comparison)
    if not objection:
        return None
    return make_example(pair if comparison.a and comparison.b else 0, comparison.sides[-1], objection)


def judge(gates: Gates, summary: DiffSummary, close_pairs: Tally) -> list[GateResult]:
    results = []
    if gates.close:
        reason = f"{close_pairs.passed:,} of {counted(close_pairs.total, 'pair')} close"
        results.append(GateResult("--close", not close_pairs.failed, reason, close_pairs.failed))
    if gates.no_worse:
        results += list(_find_worse_rows(summary)) or [_judge_without_a_worse_row(summary)]
    if gates.max_kl is not None:
        results.append(_judge_divergence(summary, gates.max_kl))
    return results


def _find_worse_rows(summary: DiffSummary) -> Iterator[GateResult]:
    for fault, discord in summary.discord.items():
        if not discord.is_b_worse:
            continue
        of_a, of_b = (score.faults[fault].failed for score in summary.scores)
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
    worst = [prompt.example._replace(why=f"{prompt.kl:.3g} nats") for prompt in summary.prompts if prompt.kl > limit]
    return GateResult("--max-kl", False, f"the KL divergence is at least {summary.kl:.3g}, above {limit:g}", worst)
