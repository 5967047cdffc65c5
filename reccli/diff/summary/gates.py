"""The gates of `diff`. A gate that has nothing to judge fails, since it could not otherwise fail at all."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from reccli.diff.summary import closeness
from reccli.diff.summary.scorecard import DiscordantPairs, Example, Tally, make_example
from reccli.diff.summary.totals import DiffSummary
from reccli.meaning.compare import Comparison
from reccli.plurals import counted
from reccli.requests.soundness import Fault

_LARGE_GAP = 10  # a gap of more than one prompt in this many needs no test


@dataclass(frozen=True)
class Gates:
    close: bool = False
    no_worse: bool = False
    max_kl: float | None = None
    min_agree: float | None = None

    def __bool__(self) -> bool:
        return self.close or self.no_worse or self.max_kl is not None or self.min_agree is not None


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
        self._has_replies = False

    def add(self, comparison: Comparison) -> str | None:
        """Count a pair, and return the reason why it is not close, or None if it is."""
        pair = 0
        if comparison.a and comparison.b:
            self._pairs += 1
            pair = self._pairs
            self._has_replies |= all(
                side.exchange.is_model_call and not side.exchange.error for side in comparison.sides
            )
        objection = closeness.find_objection(comparison)
        self.tally.add(make_example(pair, comparison.sides[-1], objection) if objection else None)
        return objection

    def judge(self) -> GateResult:
        reason = f"{self.tally.passed:,} of {counted(self.tally.total, 'pair')} close"
        holds = self._has_replies and not self.tally.failed
        if not holds and not self.tally.failed:
            reason = "there is no pair of replies to judge"
        return GateResult("--close", holds, reason, self.tally.failed)


def judge(gates: Gates, summary: DiffSummary, close_gate: CloseGate) -> list[GateResult]:
    results = []
    if gates.close:
        results.append(close_gate.judge())
    if gates.no_worse:
        results.append(_judge_faults(summary))
    if gates.max_kl is not None:
        results.append(_judge_divergence(summary, gates.max_kl))
    if gates.min_agree is not None:
        results.append(_judge_agreement(summary, gates.min_agree))
    return results


def _judge_faults(summary: DiffSummary) -> GateResult:
    a, b = summary.scores
    if not summary.judged:
        return GateResult("--no-worse", False, "there is no pair of free replies to judge")
    basis = _state_basis(summary, summary.judged)
    if reasons := _list_worse_counts(summary):
        shared = {example.pair for example in a.faulty.failed} - {0}
        own = [example for example in b.faulty.failed if example.pair not in shared]
        return GateResult("--no-worse", False, "; ".join(reasons) + basis, own or b.faulty.failed)
    if len(b.faults[Fault.ERRORS].failed) + len(b.faults[Fault.MISSING].failed) >= summary.judged:
        return GateResult("--no-worse", False, f"{summary.letter} has only errors, and no reply to judge")
    pairs = counted(summary.judged, "pair")
    if len(summary.trials) < summary.judged:
        pairs += f" of {counted(len(summary.trials), 'distinct request')}"
    reason = f"in {pairs}, {summary.letter} is on no row worse than chance explains"
    return GateResult("--no-worse", True, reason + basis)


def _list_worse_counts(summary: DiffSummary) -> list[str]:
    reasons = []
    for fault, discord in summary.discord.items():
        if discord.is_b_worse:
            reasons.append(f"{fault.value} in {_count_discord(summary, discord)} (p = {discord.chance_of_b:.2g})")
    if reasons:
        return reasons
    in_all = summary.discord_in_all
    if in_all.is_b_worse:
        return [f"faults in {_count_discord(summary, in_all)} (p = {in_all.chance_of_b:.2g})"]
    for name, discord in [("faults", in_all), *((fault.value, each) for fault, each in summary.discord.items())]:
        if (len(discord.only_b) - len(discord.only_a)) * _LARGE_GAP > len(summary.trials):
            prompts = counted(len(summary.trials), "prompt")
            return [f"{name} in {_count_discord(summary, discord)}, a gap of over a tenth of {prompts}"]
    return []


def _count_discord(summary: DiffSummary, discord: DiscordantPairs) -> str:
    return (
        f"{counted(len(discord.only_b), 'request')} for {summary.letter} alone, and {len(discord.only_a):,} for A alone"
    )


def _judge_divergence(summary: DiffSummary, limit: float) -> GateResult:
    if summary.divergence is None:
        return GateResult("--max-kl", False, "no pair has logprobs and the same prompt on both sides")
    if not summary.with_alternatives:
        return GateResult("--max-kl", False, "the logprobs list no alternatives to judge by; ask for `top_logprobs`")
    mean = fmean(kl for kls in summary.with_alternatives for kl in kls)
    basis = _state_basis(summary, len(summary.with_alternatives))
    if mean <= limit and len(summary.with_alternatives) * 2 < summary.with_alternatives_of_a:
        judged = f"{len(summary.with_alternatives):,} of the {summary.with_alternatives_of_a:,} prompts"
        return GateResult(
            "--max-kl", False, f"{summary.letter} can be judged on only {judged} for which A has logprobs"
        )
    if mean <= limit:
        return GateResult("--max-kl", True, f"the KL divergence's bound of {mean:.3g} is within {limit:g}{basis}")
    worst = []
    for prompt in summary.prompts:
        if prompt.kl > limit:
            worst.append(prompt.example._replace(why=f"{prompt.kl:.3g} nats"))
    return GateResult("--max-kl", False, f"the KL divergence is at least {mean:.3g}, above {limit:g}{basis}", worst)


def _judge_agreement(summary: DiffSummary, least: float) -> GateResult:
    tally = summary.agree["answer"]
    if tally.total == sum(len(score.faults[Fault.MISSING].failed) for score in summary.scores):
        return GateResult("--min-agree", False, "there is no pair of answers to the same prompt", tally.failed)
    share = tally.passed / tally.total
    reason = f"{tally.passed:,} of {counted(tally.total, 'answer')} agree ({share:.1%}), "
    by_trial = list(map(fmean, summary.agreed_by_trial.values()))
    if len(by_trial) < tally.total and fmean(by_trial) < least <= share:  # copies of one answer must not carry the gate
        share = fmean(by_trial)
        reason += f"but {share:.1%} with each of the {len(by_trial):,} distinct requests counted once, "
    holds = share >= least
    reason += f"{'at least' if holds else 'below'} {least * 100:g}%{_state_basis(summary, tally.total)}"
    return GateResult("--min-agree", holds, reason, () if holds else tally.failed)


def _state_basis(summary: DiffSummary, prompts: int) -> str:
    if prompts >= summary.all_prompts:
        return ""
    return f"; this rests on {prompts:,} of {counted(summary.all_prompts, 'prompt')}"
