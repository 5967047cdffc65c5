"""Puts a summary's scorecard into words: its verdict, its rows, and the examples behind each count."""

from collections.abc import Sequence
from typing import NamedTuple

from reccli.diff.summary import figures
from reccli.diff.summary.gates import GateResult
from reccli.diff.summary.scorecard import CHANCE, Example, Fault, Score, Tally
from reccli.diff.summary.totals import ENOUGH_PROMPTS, DiffSummary
from reccli.output import words
from reccli.plurals import counted

# What a side does that has a fault, and what is counted.
_CLAIMS = {
    Fault.ERRORS: ("gives an error for", "request", "for"),
    Fault.CUT_OFF: ("is cut off in", "reply", "in"),
    Fault.INVALID_TOOL_CALLS: ("breaks its tool schemas in", "call", "in"),
    Fault.INVALID_FORMAT: ("breaks the requested format in", "reply", "in"),
}


class Examples(NamedTuple):
    title: str
    items: Sequence[Example]


def verdict(summary: DiffSummary) -> str:
    """Return one sentence on the row in which the sides differ most surely, or else on how alike they are."""
    if not summary.pairs:
        return "No recording has a partner, so nothing was compared."
    uneven = [fault for fault in Fault if len({len(score.faults[fault].failed) for score in summary.scores}) > 1]
    surest = min(uneven, key=lambda fault: summary.discord[fault].chance_of_either, default=None)
    if surest and summary.discord[surest].chance_of_either < CHANCE:
        return f"{_claim(summary, surest)}."
    if summary.kl:
        divergence = f"B diverges from A by at least {figures.nats(summary.kl)} nats a token"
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


def _claim(summary: DiffSummary, fault: Fault) -> str:
    sides = zip("AB", (score.faults[fault] for score in summary.scores), strict=True)
    (better, few), (worse, many) = sorted(sides, key=lambda side: len(side[1].failed))
    does, noun, preposition = _CLAIMS[fault]
    things = counted(many.total, noun, "replies" if noun == "reply" else f"{noun}s")
    others = _count(few) if few.failed else "none"
    return f"{worse} {does} {len(many.failed):,} of {things}; {better} {preposition} {others}"


def _count(tally: Tally) -> str:
    return f"{len(tally.failed):,} of {tally.total:,}" if tally.total else "–"


def rows(summary: DiffSummary) -> list[tuple[str, str, str]]:
    """Return the name of each row with A's and B's figure, leaving out the rows in which neither has one."""
    a, b = map(_column, summary.scores)
    return [(name, a[name], b[name]) for name in a if {a[name], b[name]} != {"–"}]


def _column(score: Score) -> dict[str, str]:
    column = {fault.value: _count(tally) for fault, tally in score.faults.items()}
    counts = {"tokens in": score.input, "tokens out": score.output, "written to a cache": score.cache_write}
    column |= {name: f"{count:,}" if count else "–" for name, count in counts.items()}
    column["median time"] = "–" if score.seconds is None else f"{score.seconds:,.2f} s"
    column["median speed"] = "–" if score.speed is None else f"{score.speed:,.1f} tokens/s"
    return column


def list_examples(summary: DiffSummary) -> list[Examples]:
    groups = []
    for fault in Fault:
        of_a, of_b = (score.faults[fault].failed for score in summary.scores)
        groups.append(Examples(f"{fault.value} of A", _own_first(of_a, of_b)))
        groups.append(Examples(f"{fault.value} of B", _own_first(of_b, of_a)))
    for name, tally in summary.agree.items():
        if name != "tool_calls":  # the three rows after it say how they differ
            groups.append(Examples(figures.AGREEMENTS[name].different, tally.failed))
    groups.append(Examples("the prompts differ", summary.other_prompts))
    groups += [Examples("ambiguous", summary.alone["ambiguous"]), Examples("no partner", summary.alone["unpaired"])]
    return [group for group in groups if group.items]


def _own_first(examples: Sequence[Example], others: Sequence[Example]) -> list[Example]:
    """Put those examples first in which the other side has no such fault, since they tell the sides apart."""
    shared = {example.pair for example in others}
    return sorted(examples, key=lambda example: example.pair in shared)


def name(example: Example) -> str:
    return words.label(example.file, example.exchange, example.exchanges_in_file)


def gate(result: GateResult) -> str:
    return f"{result.flag} {'holds' if result.holds else 'fails'}: {result.reason}"
