"""Puts divergences and summaries into words, for the terminal, Markdown and HTML alike."""

import math

from reccli.ops.diff.divergence import Divergence
from reccli.ops.diff.summary import ENOUGH_PROMPTS, DiffSummary, Share
from reccli.plurals import counted
from reccli.render.words import decimal

Row = tuple[str, str]

_AGREEMENTS = {"text": "same text", "tool_calls": "same tool calls", "outcome": "same outcome"}


def nats(kl: float) -> str:
    """Return a divergence with at least two significant digits, since a good quantisation's is very small."""
    if not kl:
        return "0"
    return decimal(kl, max(3, 1 - math.floor(math.log10(kl))))


def divergence(found: Divergence, interval: tuple[float, float] | None = None) -> list[Row]:
    rows = []
    if found.kl_lower_bound is not None:
        kl = f"at least {nats(found.kl_lower_bound)} nats"
        if interval:
            kl += f" (95%: {nats(interval[0])} to {nats(interval[1])})"
        rows.append(("KL divergence", f"{kl}, covering {found.coverage:.0%} of A's probability"))
    if found.ranked:
        rows.append(("same top token", share(Share(found.same_top, found.ranked))))
    if found.mean_change is not None and found.rms_change is not None:
        rows.append(("change in probability", f"mean {found.mean_change:+.1%}, RMS {found.rms_change:.1%}"))
    if None not in found.perplexities:
        a, b = (decimal(each, 2) for each in found.perplexities)
        rows.append(("perplexity", f"{a} → {b}, on the tokens that both have"))
    return rows


def share(found: Share) -> str:
    return f"{found.same:,} of {found.total:,} ({found.same / found.total:.0%})"


def replies(summary: DiffSummary) -> list[Row]:
    pairs = f"{summary.pairs:,}"
    if summary.alone:
        pairs += f"; left out: {summary.alone['ambiguous']:,} ambiguous, {summary.alone['unpaired']:,} with no partner"
    rows = [("pairs", pairs)]
    for name, found in summary.agree.items():
        if found.total:
            rows.append((_AGREEMENTS[name], share(found)))
    a, b = summary.totals
    if a.input or b.input:
        rows.append(("tokens in", f"{a.input:,} → {b.input:,}"))
    if a.output or b.output:
        rows.append(("tokens out", f"{a.output:,} → {b.output:,}"))
    if a.speed and b.speed:
        rows.append(("median speed", f"{a.speed:,.1f} → {b.speed:,.1f} tokens/s"))
    return rows


def logprobs(summary: DiffSummary) -> list[Row]:
    found = summary.divergence
    if found is None:
        return []
    rows = [("same context", f"{counted(found.positions, 'position')} of {counted(len(summary.prompts), 'prompt')}")]
    rows += divergence(found, summary.interval)
    if (floor := summary.noise_floor) and floor.kl_lower_bound is not None:
        between_reruns = f"{nats(floor.kl_lower_bound)} nats between reruns, at {counted(floor.positions, 'position')}"
        rows.append(("noise floor", between_reruns))
    return rows


def caveats(summary: DiffSummary) -> list[str]:
    found = []
    if 0 < len(summary.prompts) < ENOUGH_PROMPTS:
        found.append(f"With fewer than {ENOUGH_PROMPTS} prompts, these are too few to conclude anything.")
    elif not summary.prompts and not summary.other_prompts:
        found.append("No pair has logprobs on both sides.")
    if summary.other_prompts:
        found.append(f"The logprobs of {counted(summary.other_prompts, 'pair')} are left out, as the prompts differ.")
    return found
