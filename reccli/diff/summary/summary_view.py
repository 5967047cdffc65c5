"""Renders `diff --summary` for a terminal, as Markdown and as JSON."""

from collections.abc import Sequence

from reccli.diff.review import json_view, phrases
from reccli.diff.review.markdown_view import code
from reccli.diff.summary import figures, scorecard_view
from reccli.diff.summary.figures import Row
from reccli.diff.summary.gates import GateResult
from reccli.diff.summary.scorecard import Example, Fault, Score
from reccli.diff.summary.totals import ENOUGH_PROMPTS, DiffSummary, PromptFigures
from reccli.model import Json
from reccli.output import words
from reccli.output.screen import Column, Screen, cut
from reccli.wire.json_text import finite

_WORST = 5
_EXAMPLES = 2
_EXAMPLES_OF_A_GATE = 5
_LONGEST_LABEL = 80
_LONGEST_REASON = 150


def worst_prompts(summary: DiffSummary, most: int = _WORST, *, full: bool) -> list[PromptFigures]:
    """Return the prompts with the highest divergence, or with `full` all that have one."""
    ranked = [prompt for prompt in summary.prompts if prompt.kls]
    return ranked if full else ranked[:most]


def rows_of_pairs(summary: DiffSummary) -> list[Row]:
    return [*figures.pairs(summary), *figures.logprobs(summary)]


def label(text: str, longest: int = _LONGEST_LABEL) -> str:
    return cut(words.one_line(" ".join(text.split())), longest)


def on_screen(screen: Screen, summary: DiffSummary, gates: Sequence[GateResult], *, full: bool) -> None:
    screen.paragraph([(scorecard_view.verdict(summary), "bold")], "")
    screen.line()
    screen.heading(" against ".join(summary.names))
    if rows := scorecard_view.rows(summary):
        screen.table([Column("", style="dim"), Column("A", right=True), Column("B", right=True)], rows, "  ")
        screen.line()
    screen.fields(rows_of_pairs(summary))
    if summary.kl and (worst := worst_prompts(summary, full=full)):
        screen.line()
        columns = [Column("KL", right=True), Column("positions", right=True), Column("prompt, worst first", least=20)]
        screen.table(
            columns, [[figures.nats(each.kl), f"{len(each.kls):,}", label(each.label)] for each in worst], "  "
        )
    _print_all_examples(screen, scorecard_view.list_examples(summary), full=full)
    for caveat in figures.caveats(summary):
        screen.line()
        screen.paragraph([(caveat, "yellow")], "")
    for result in gates:
        screen.line()
        screen.paragraph([(scorecard_view.gate(result), "bold green" if result.holds else "bold red")], "")
        _print_examples(screen, result.examples[: None if full else _EXAMPLES_OF_A_GATE], "  ")


def _print_all_examples(screen: Screen, groups: Sequence[scorecard_view.Examples], *, full: bool) -> None:
    if not groups:
        return
    screen.line()
    is_shortened = not full and any(len(group.items) > _EXAMPLES for group in groups)
    screen.line(("Examples", "bold"), (" (--full lists them all)" if is_shortened else "", "dim"))
    for group in groups:
        screen.line(f"  {group.title}", (f"  {len(group.items):,}", "dim"))
        _print_examples(screen, group.items[: None if full else _EXAMPLES], "    ")


def _print_examples(screen: Screen, examples: Sequence[Example], indent: str) -> None:
    for example in examples:
        name = scorecard_view.name(example)
        if screen.fit:
            name = cut(phrases.short_hashes(name), screen.width - len(indent), keep_end=True)
        screen.line(indent, name)
        if example.why:
            screen.paragraph([(label(example.why, _LONGEST_REASON), "dim")], f"{indent}  ")


def as_markdown(summary: DiffSummary, gates: Sequence[GateResult], *, full: bool) -> str:
    a, b = map(code, summary.names)
    lines = [f"**{scorecard_view.verdict(summary)}**", "", f"### {a} against {b}"]
    if rows := scorecard_view.rows(summary):
        lines += ["", "| | A | B |", "|---|--:|--:|", *(f"| {' | '.join(row)} |" for row in rows)]
    lines += ["", "| | |", "|---|---|", *(f"| {name} | {value} |" for name, value in rows_of_pairs(summary))]
    if worst := worst_prompts(summary, full=full):
        lines += ["", "| KL | Positions | Prompt, worst first |", "|--:|--:|---|"]
        lines += [f"| {figures.nats(each.kl)} | {len(each.kls):,} | {code(label(each.label))} |" for each in worst]
    if groups := scorecard_view.list_examples(summary):
        lines += ["", "<details><summary>Examples</summary>", ""]
        for group in groups:
            lines.append(f"- {group.title}: {len(group.items):,}")
            lines += [f"  {_as_item(example)}" for example in group.items[: None if full else _EXAMPLES]]
        lines += ["", "</details>"]
    for caveat in figures.caveats(summary):
        lines += ["", caveat]
    for result in gates:
        lines += ["", f"**{scorecard_view.gate(result)}**"]
        lines += map(_as_item, result.examples[: None if full else _EXAMPLES_OF_A_GATE])
    return "\n".join(lines) + "\n"


def _as_item(example: Example) -> str:
    return f"- {code(scorecard_view.name(example))} {code(label(example.why, _LONGEST_REASON))}".rstrip()


def as_json(summary: DiffSummary, gates: Sequence[GateResult], *, full: bool) -> Json:
    agree = {}
    for name, tally in summary.agree.items():
        agree[name] = {"same": tally.passed, "of": tally.total}
    examples = {name: tally.failed for name, tally in summary.agree.items()}
    examples |= summary.alone | {"prompts_differ": summary.other_prompts}
    row = {
        "verdict": scorecard_view.verdict(summary),
        "pairs": summary.pairs,
        "ambiguous": len(summary.alone["ambiguous"]),
        "unpaired": len(summary.alone["unpaired"]),
        "prompts_differ": len(summary.other_prompts),
        "scored": summary.scored,
        "agree": agree,
        "logprobs": _logprobs_as_json(summary, full=full),
        "examples": {name: _examples_as_json(found) for name, found in examples.items()},
        "gates": list(map(_gate_as_json, gates)),
    }
    for side, name, score in zip("ab", summary.names, summary.scores, strict=True):
        row[side] = {"name": name, **_score_as_json(score)}
    return finite(row)


def _logprobs_as_json(summary: DiffSummary, *, full: bool) -> Json:
    found, floor = summary.divergence, summary.noise_floor
    if found is None:
        return None
    return json_view.divergence_as_json(found) | {
        "prompts": len(summary.prompts),
        "too_few": len(summary.prompts) < ENOUGH_PROMPTS,
        "kl_interval": summary.interval,
        "noise_floor": floor and json_view.divergence_as_json(floor),
        "worst": [{"prompt": each.label, "kl_lower_bound": each.kl} for each in worst_prompts(summary, full=full)],
    }


def _score_as_json(score: Score) -> dict[str, Json]:
    failed = {fault.name.lower(): tally.failed for fault, tally in score.faults.items()}
    return {
        **{name: len(examples) for name, examples in failed.items()},
        "tool_calls": score.faults[Fault.INVALID_TOOL_CALLS].total,
        "input_tokens": score.input,
        "output_tokens": score.output,
        "cache_write_tokens": score.cache_write,
        "speed": score.speed,
        "seconds": score.seconds,
        "examples": {name: _examples_as_json(examples) for name, examples in failed.items()},
    }


def _gate_as_json(result: GateResult) -> Json:
    examples = _examples_as_json(result.examples)
    return {"gate": result.flag, "holds": result.holds, "reason": result.reason, "examples": examples}


def _examples_as_json(examples: Sequence[Example]) -> list[Json]:
    return [{"file": each.file, "exchange": each.exchange, "reason": each.why or None} for each in examples]
