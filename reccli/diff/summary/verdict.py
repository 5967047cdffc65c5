"""Writes the sentence that opens a summary."""

from reccli.diff.review import phrases
from reccli.diff.summary import rows
from reccli.diff.summary.scorecard import CHANCE, Fault
from reccli.diff.summary.totals import ENOUGH_PROMPTS, DiffSummary
from reccli.plurals import counted

# What a side does that has a fault, and what is counted.
_CLAIMS = {
    Fault.ERRORS: ("gives an error for", "request", "for"),
    Fault.CUT_OFF: ("is cut off in", "reply", "in"),
    Fault.INVALID_TOOL_CALLS: ("breaks its tool schemas in", "call", "in"),
    Fault.INVALID_FORMAT: ("breaks the requested format in", "reply", "in"),
}


def state_verdict(summary: DiffSummary) -> str:
    """Return one sentence on the row in which the sides differ most surely, or else on how alike they are."""
    if not summary.pairs:
        return "No recording has a partner, so nothing was compared."
    uneven = [fault for fault in Fault if _is_uneven(summary, fault)]
    surest = min(uneven, key=lambda fault: summary.discord[fault].chance_of_either, default=None)
    if surest and summary.discord[surest].chance_of_either < CHANCE:
        return f"{_claim(summary, surest)}."
    if summary.kl:
        divergence = f"B diverges from A by at least {phrases.nats(summary.kl)} nats a token"
        if len(summary.prompts) < ENOUGH_PROMPTS:
            divergence += f", on only {counted(len(summary.prompts), 'prompt')}"
        if summary.scored == summary.pairs:
            return f"{divergence}."
        return f"{divergence}; {'no count of faults differs beyond chance' if surest else 'neither has more faults'}."
    if surest:
        return f"{_claim(summary, surest)}, which may be chance."
    if summary.scored == summary.pairs:
        return "The logprobs show no divergence." if summary.kl == 0 else "No logprobs could be compared."
    has_faults = any(tally.failed for tally in summary.scores[0].faults.values())
    faults = "Both sides have as many faults of each kind" if has_faults else "Neither side has a fault"
    text = summary.agree["text"]
    if not text.total:
        return f"{faults}."
    return f"{faults}, and their text is the same in {text.passed:,} of {counted(text.total, 'pair')}."


def _is_uneven(summary: DiffSummary, fault: Fault) -> bool:
    counts = {len(score.faults[fault].failed) for score in summary.scores}
    return len(counts) > 1


def _claim(summary: DiffSummary, fault: Fault) -> str:
    better, worse = "A", "B"
    few, many = summary.scores[0].faults[fault], summary.scores[1].faults[fault]
    if len(few.failed) > len(many.failed):
        better, worse, few, many = worse, better, many, few
    does, noun, preposition = _CLAIMS[fault]
    things = counted(many.total, noun, "replies" if noun == "reply" else f"{noun}s")
    others = rows.format_failures(few) if few.failed else "none"
    return f"{worse} {does} {len(many.failed):,} of {things}; {better} {preposition} {others}"
