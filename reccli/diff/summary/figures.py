"""Puts divergences and summaries into words, for the terminal, Markdown and HTML alike."""

import math
from typing import NamedTuple

from reccli.diff.summary.totals import ENOUGH_PROMPTS, DiffSummary
from reccli.meaning.divergence import Divergence
from reccli.output.words import decimal
from reccli.plurals import counted

Row = tuple[str, str]


class Labels(NamedTuple):
    same: str
    different: str


AGREEMENTS = {
    "text": Labels("same text", "the text differs"),
    "tool_calls": Labels("same tool calls", "the tool calls differ"),
    "called_a_tool": Labels("both or neither call", "only one calls a tool"),
    "tool_names": Labels("same tools", "they call different tools"),
    "tool_arguments": Labels("same arguments", "the arguments differ"),
    "outcome": Labels("same outcome", "the outcome differs"),
}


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
        rows.append(("same top token", share(found.same_top, found.ranked)))
    if found.mean_change is not None and found.rms_change is not None:
        rows.append(("change in probability", f"mean {found.mean_change:+.1%}, RMS {found.rms_change:.1%}"))
    if None not in found.perplexities:
        a, b = (decimal(each, 2) for each in found.perplexities)
        rows.append(("perplexity", f"{a} → {b}, on the tokens that both have"))
    return rows


def share(same: int, total: int) -> str:
    return f"{same:,} of {total:,} ({same / total:.0%})"


def pairs(summary: DiffSummary) -> list[Row]:
    count = f"{summary.pairs:,}"
    ambiguous, unpaired = len(summary.alone["ambiguous"]), len(summary.alone["unpaired"])
    if ambiguous or unpaired:
        count += f"; left out: {ambiguous:,} ambiguous, {unpaired:,} with no partner"
    rows = [("pairs", count)]
    for name, found in summary.agree.items():
        if found.total:
            rows.append((AGREEMENTS[name].same, share(found.passed, found.total)))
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


def other_prompts(count: int) -> str:
    return f"The prompts differ in {counted(count, 'pair')}, which agreement and logprobs leave out."


def caveats(summary: DiffSummary) -> list[str]:
    found = []
    if 0 < len(summary.prompts) < ENOUGH_PROMPTS:
        found.append(f"With fewer than {ENOUGH_PROMPTS} prompts, these are too few to conclude anything.")
    elif not summary.prompts and summary.pairs > len(summary.other_prompts):
        found.append("No pair has logprobs on both sides.")
    if summary.other_prompts:
        found.append(other_prompts(len(summary.other_prompts)))
    if summary.scored:
        found.append(f"In {counted(summary.scored, 'pair')} a given reply was scored, so only the logprobs count.")
    return found
