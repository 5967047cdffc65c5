"""Builds the section of a page for `diff --summary`. Every example links to its pair."""

from collections.abc import Sequence
from typing import NamedTuple

from reccli.diff.review import html_view, phrases
from reccli.diff.summary import figures, scorecard_view
from reccli.diff.summary.gates import GateResult
from reccli.diff.summary.scorecard import Example
from reccli.diff.summary.summary_view import label, rows_of_pairs, worst_prompts
from reccli.diff.summary.totals import DiffSummary, PromptFigures
from reccli.meaning.compare import Comparison
from reccli.output.html.parts import definitions, escape, tag

_MOST_BARS = 40


class PairRow(NamedTuple):
    """The markup of a pair, which is kept once its recordings are freed."""

    heading: str
    section: str


def make_row(comparison: Comparison) -> PairRow:
    side = comparison.sides[0]
    asked = next((message.text for message in reversed(side.exchange.prompt.messages) if message.text), "")
    differences = phrases.brief(comparison) if comparison.changes else "the same"
    heading = tag("b", label(asked or phrases.name(side))) + " " + tag("span", label(differences))
    return PairRow(heading, html_view.pair(comparison))


def section(
    summary: DiffSummary, gates: Sequence[GateResult], pairs: Sequence[PairRow], number: int, *, full: bool
) -> str:
    """Return a summary as a section of a page. `number` tells its links from another summary's."""
    anchor = f"pair-{number}"
    body = [tag("h1", scorecard_view.verdict(summary)), definitions(zip("AB", summary.names, strict=True))]
    for result in gates:
        body.append(tag("p", scorecard_view.gate(result), "gate" if result.holds else "gate warning"))
        if result.examples:
            body.append(_examples(scorecard_view.Examples("where", result.examples), anchor))
    body += [_scorecard(summary), definitions(rows_of_pairs(summary))]
    body += [tag("p", caveat, "warning") for caveat in figures.caveats(summary)]
    if bars := _agreement_bars(summary):
        body += [tag("h3", "agreement"), f'<div class="bars">{bars}</div>']
    if worst := worst_prompts(summary, _MOST_BARS, full=full):
        body += [tag("h3", "KL divergence by prompt, worst first"), _prompt_bars(worst, anchor)]
    if groups := scorecard_view.list_examples(summary):
        body += [tag("h3", "examples"), *(_examples(group, anchor) for group in groups)]
    body.append(tag("h3", "pairs"))
    for count, pair in enumerate(pairs, 1):
        target = f'<div id="{anchor}-{count}">{pair.section}</div>'
        body.append(f'<details class="pair"><summary>{pair.heading}</summary>{target}</details>')
    return f"<section>{''.join(body)}</section>\n"


def _scorecard(summary: DiffSummary) -> str:
    rows = [tag("th", name) + tag("td", a) + tag("td", b) for name, a, b in scorecard_view.rows(summary)]
    if not rows:
        return ""
    rows.insert(0, tag("td", "") + tag("td", "A", "s0") + tag("td", "B", "s1"))
    return f'<table class="scorecard">{"".join(f"<tr>{row}</tr>" for row in rows)}</table>'


def _examples(group: scorecard_view.Examples, anchor: str) -> str:
    items = ""
    for example in group.items:
        items += f"<li>{_link(example, scorecard_view.name(example), anchor)} {tag('span', example.why, 'dim')}</li>"
    heading = tag("summary", f"{group.title}: {len(group.items):,}")
    return f'<details class="examples">{heading}<ul>{items}</ul></details>'


def _link(example: Example, text: str, anchor: str) -> str:
    if not example.pair:
        return escape(text)
    return f'<a href="#{anchor}-{example.pair}">{escape(text)}</a>'


def _agreement_bars(summary: DiffSummary) -> str:
    bars = ""
    for name, tally in summary.agree.items():
        if tally.total:
            share = figures.share(tally.passed, tally.total)
            bars += _bar(escape(figures.AGREEMENTS[name].same), tally.passed / tally.total, share)
    return bars


def _prompt_bars(worst: Sequence[PromptFigures], anchor: str) -> str:
    bars = ""
    for each in worst:
        bars += _bar(
            _link(each.example, label(each.label), anchor), each.kl / (worst[0].kl or 1), figures.nats(each.kl)
        )
    return f'<div class="bars">{bars}</div>'


def _bar(markup: str, length: float, figure: str) -> str:
    return f'<div>{markup}</div><div class="bar"><i style="width:{length:.1%}"></i></div>{tag("div", figure, "dim")}'
