"""Puts the figures of a summary into words: its rows, its caveats, and the examples behind each count."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from reccli.diff.review import phrases
from reccli.diff.summary.scorecard import Example, Score, Tally
from reccli.diff.summary.totals import ENOUGH_PROMPTS, DiffSummary
from reccli.plurals import counted
from reccli.requests.soundness import Fault

Row = tuple[str, str]

NO_FIGURE = "–"
# The same bound against F16, on 80 prompts with 20 alternatives a token.
KNOWN_DIVERGENCES = "For scale, SmolLM2-135M has 0.0012 in Q8_0, 0.040 in Q5_0 and 0.171 in Q4_0."


class Labels(NamedTuple):
    same: str
    different: str


AGREEMENT_LABELS = {
    "answer": Labels("same answer", "the answers differ"),
    "text": Labels("same text", "the text differs"),
    "tool_calls": Labels("same tool calls", "the tool calls differ"),
    "called_a_tool": Labels("both or neither call", "only one calls a tool"),
    "tool_names": Labels("same tools", "they call different tools"),
    "tool_arguments": Labels("same arguments", "the arguments differ"),
    "outcome": Labels("same outcome", "the outcome differs"),
}


def format_failures(tally: Tally) -> str:
    return f"{len(tally.failed):,} of {tally.total:,}" if tally.total else NO_FIGURE


def list_scores(scores: Sequence[Score], formatted: Callable[[Tally], str] = format_failures) -> list[list[str]]:
    return join_columns([_column(score, formatted) for score in scores])


def join_columns(columns: Sequence[Mapping[str, str]]) -> list[list[str]]:
    """Return the name of each row with every side's figure, leaving out the rows in which no side has one."""
    rows = []
    for name in dict.fromkeys(name for column in columns for name in column):
        figures = [column.get(name, NO_FIGURE) for column in columns]
        if set(figures) != {NO_FIGURE}:
            rows.append([name, *figures])
    return rows


def _column(score: Score, formatted: Callable[[Tally], str]) -> dict[str, str]:
    column = {"faulty replies": formatted(score.faulty)}
    column |= {fault.value: formatted(tally) for fault, tally in score.faults.items()}
    counts = {"tokens in": score.input, "tokens out": score.output, "written to a cache": score.cache_write}
    for name, count in counts.items():
        column[name] = f"{count:,}" if count else NO_FIGURE
    column["median time"] = NO_FIGURE if score.seconds is None else f"{score.seconds:,.2f} s"
    column["median tokens/s"] = NO_FIGURE if score.speed is None else f"{score.speed:,.1f}"
    return column


def list_agreements(summary: DiffSummary) -> list[Row]:
    count = f"{summary.pairs:,}"
    ambiguous, unpaired = len(summary.alone["ambiguous"]), len(summary.alone["unpaired"])
    if ambiguous or unpaired:
        count += f"; left out: {ambiguous:,} ambiguous, {unpaired:,} with no partner"
    rows = [("pairs", count)]
    for name, found in summary.agree.items():
        if found.total:
            rows.append((AGREEMENT_LABELS[name].same, phrases.share(found.passed, found.total)))
    if cosines := summary.cosines:
        rows.append(("cosine", f"lowest {cosines.lowest:.4f}, median {cosines.median:.4f}"))
    return rows


def list_logprob_figures(summary: DiffSummary) -> list[Row]:
    found = summary.divergence
    if found is None:
        return []
    rows = [("same context", f"{counted(found.positions, 'position')} of {counted(len(summary.prompts), 'prompt')}")]
    rows += phrases.divergence_rows(found, summary.interval)
    if spread := summary.spread:
        median, p99, most = map(phrases.nats, spread)
        rows.insert(2, ("KL by position", f"median {median}, 99th percentile {p99}, maximum {most}"))
    if (floor := summary.noise_floor) and floor.kl_lower_bound is not None:
        kl = phrases.nats(floor.kl_lower_bound)
        rows.append(("noise floor", f"{kl} nats between reruns, at {counted(floor.positions, 'position')}"))
    return rows


def list_caveats(summary: DiffSummary) -> list[str]:
    found = []
    if 0 < len(summary.prompts) < ENOUGH_PROMPTS:
        found.append(f"With fewer than {ENOUGH_PROMPTS} prompts, these are too few to conclude anything.")
    elif not summary.prompts and summary.pairs > len(summary.other_prompts):
        found.append("No pair has logprobs on both sides.")
    if summary.other_prompts:
        found.append(phrases.other_prompts(len(summary.other_prompts)))
    if summary.shortened_prompts:
        pairs = counted(len(summary.shortened_prompts), "pair")
        cause = "Its server may drop tools or cut prompts."
        found.append(f"{summary.letter} read far fewer input tokens than A in {pairs}. {cause}")
    if summary.scored:
        found.append(f"In {counted(summary.scored, 'pair')} a given reply was scored, so only the logprobs count.")
    return found


def group_examples(summary: DiffSummary) -> dict[str, list[Example]]:
    """Return the examples behind each count that is not zero, by a title."""
    groups = {}
    a, b = summary.scores
    for fault in Fault:
        of_a, of_b = a.faults[fault].failed, b.faults[fault].failed
        groups[f"{fault.value} of A"] = _own_first(of_a, of_b)
        groups[f"{fault.value} of {summary.letter}"] = _own_first(of_b, of_a)
    for part, tally in summary.agree.items():
        if part != "tool_calls":  # the three rows after it say how they differ
            groups[AGREEMENT_LABELS[part].different] = tally.failed
    groups["the prompts differ"] = summary.other_prompts
    groups["far fewer input tokens"] = summary.shortened_prompts
    groups["ambiguous"] = summary.alone["ambiguous"]
    groups["no partner"] = summary.alone["unpaired"]
    return {title: examples for title, examples in groups.items() if examples}


def _own_first(examples: Sequence[Example], others: Sequence[Example]) -> list[Example]:
    """Put those examples first in which the other side has no such fault, since they tell the sides apart."""
    shared = {example.pair for example in others}
    return sorted(examples, key=lambda example: example.pair in shared)
