"""Renders `diff --summary` for a terminal, as Markdown, as JSON and as HTML."""

from collections.abc import Sequence

from reccli.model import Json
from reccli.ops.diff.summary import ENOUGH_PROMPTS, DiffSummary, PromptFigures
from reccli.render import words
from reccli.render.diff import figures, json_lines
from reccli.render.diff.figures import Row
from reccli.render.diff.markdown import code
from reccli.render.html.parts import definitions, escape, tag
from reccli.render.screen import Column, Screen, cut
from reccli.wire.json_text import finite

_WORST = 5
_MOST_BARS = 40
_LONGEST_LABEL = 80


def _worst(summary: DiffSummary, most: int, *, full: bool) -> list[PromptFigures]:
    """Return the prompts with the highest divergence, or with `full` all that have one."""
    ranked = [prompt for prompt in summary.prompts if prompt.kls]
    return ranked if full else ranked[:most]


def _rows(summary: DiffSummary) -> list[Row]:
    return [*figures.replies(summary), *figures.logprobs(summary)]


def _label(prompt: PromptFigures) -> str:
    return cut(words.one_line(" ".join(prompt.label.split())), _LONGEST_LABEL)


def on_screen(screen: Screen, summary: DiffSummary, *, full: bool) -> None:
    screen.heading(" against ".join(summary.names))
    screen.fields(_rows(summary))
    if worst := _worst(summary, _WORST, full=full):
        screen.line()
        columns = [Column("KL", right=True), Column("positions", right=True), Column("prompt, worst first", least=20)]
        rows = [[figures.nats(each.kl), f"{len(each.kls):,}", _label(each)] for each in worst]
        screen.table(columns, rows, "  ")
    for caveat in figures.caveats(summary):
        screen.line()
        screen.paragraph([(caveat, "yellow")], "")


def as_markdown(summary: DiffSummary, *, full: bool) -> str:
    a, b = map(code, summary.names)
    lines = [f"### {a} against {b}", "", "| | |", "|---|---|"]
    lines += [f"| {name} | {value} |" for name, value in _rows(summary)]
    if worst := _worst(summary, _WORST, full=full):
        lines += ["", "| KL | Positions | Prompt, worst first |", "|--:|--:|---|"]
        lines += [f"| {figures.nats(each.kl)} | {len(each.kls):,} | {code(_label(each))} |" for each in worst]
    for caveat in figures.caveats(summary):
        lines += ["", caveat]
    return "\n".join(lines) + "\n"


def as_json(summary: DiffSummary, *, full: bool) -> Json:
    logprobs = None
    if found := summary.divergence:
        floor = summary.noise_floor
        worst = _worst(summary, _WORST, full=full)
        logprobs = json_lines.divergence(found) | {
            "prompts": len(summary.prompts),
            "too_few": len(summary.prompts) < ENOUGH_PROMPTS,
            "kl_interval": summary.interval,
            "noise_floor": floor and json_lines.divergence(floor),
            "worst": [{"prompt": each.label, "kl_lower_bound": each.kl} for each in worst],
        }
    row = {
        "pairs": summary.pairs,
        "ambiguous": summary.alone["ambiguous"],
        "unpaired": summary.alone["unpaired"],
        "agree": {name: {"same": share.same, "of": share.total} for name, share in summary.agree.items()},
        "logprobs": logprobs,
    }
    for side, name, totals in zip("ab", summary.names, summary.totals, strict=True):
        row[side] = {"name": name, "input_tokens": totals.input, "output_tokens": totals.output, "speed": totals.speed}
    return finite(row)


def as_html(summary: DiffSummary, pairs: Sequence[tuple[str, str]], number: int, *, full: bool) -> str:
    """Return a summary as a section of a page.

    `pairs` has the title and the section of each pair, and `number` tells this summary's links from another's.
    """
    body = [tag("h1", " against ".join(summary.names)), definitions(_rows(summary))]
    body += [tag("p", caveat, "warning") for caveat in figures.caveats(summary)]
    body += [tag("h3", "agreement"), _agreement_bars(summary)]
    if worst := _worst(summary, _MOST_BARS, full=full):
        body += [tag("h3", "KL divergence by prompt, worst first"), _prompt_bars(worst, number)]
    body.append(tag("h3", "pairs"))
    for count, (title, section) in enumerate(pairs, 1):
        target = f'<div id="pair-{number}-{count}">{section}</div>'
        body.append(f'<details class="pair">{tag("summary", title)}{target}</details>')
    return f"<section>{''.join(body)}</section>\n"


def _agreement_bars(summary: DiffSummary) -> str:
    bars = ""
    for name, share in summary.agree.items():
        if share.total:
            bars += _bar(escape(name.replace("_", " ")), share.same / share.total, figures.share(share))
    return f'<div class="bars">{bars}</div>'


def _prompt_bars(worst: Sequence[PromptFigures], number: int) -> str:
    bars = ""
    for each in worst:
        link = f'<a href="#pair-{number}-{each.pair}">{escape(_label(each))}</a>'
        bars += _bar(link, each.kl / (worst[0].kl or 1), figures.nats(each.kl))
    return f'<div class="bars">{bars}</div>'


def _bar(markup: str, length: float, figure: str) -> str:
    return f'<div>{markup}</div><div class="bar"><i style="width:{length:.1%}"></i></div>{tag("div", figure, "dim")}'
