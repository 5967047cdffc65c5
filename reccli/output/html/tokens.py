"""Draws tokens on a page: shaded by their probability, and as a plot."""

from collections.abc import Sequence

from reccli.model import Token, measured
from reccli.output import logprobs
from reccli.output.html.markup import escape, side_class, tag
from reccli.output.words import decimal, percent, quoted
from reccli.recording import token_alignment

_PLOT_WIDTH, _PLOT_HEIGHT, _MARGIN = 900, 130, 44
_MOST_POINTS = 900
_MOST_DOTS = 200


def legend() -> str:
    bands = "".join(tag("span", name, f"p{band}") for band, (_, name, _) in enumerate(logprobs.BANDS))
    return f'<p class="legend">{bands} Hover over a token, or tab to it, for its alternatives.</p>'


def shaded(text: str, tokens: Sequence[Token], parting: int | None = None) -> str:
    """Return a text as HTML, with each token shaded by its probability.

    If there is no text, as in a tool call, the tokens themselves are shown.
    """
    spans = []
    for stretch, position in token_alignment.align(text or "".join(token.text for token in tokens), tokens):
        if position is None:
            spans.append(escape(stretch))
        else:
            spans.append(_token(stretch, tokens[position], position, position == parting))
    return f'<div class="text reply">{"".join(spans)}</div>'


def _token(text: str, token: Token, position: int, is_parting: bool) -> str:
    lines = [f"token {position + 1} · logprob {decimal(token.logprob, 4)}"]
    for rival, logprob in [(token.text, token.logprob), *token_alignment.rivals(token)]:
        lines.append(f"{percent(logprob):>6}  {quoted(rival)}")
    tip = escape("\n".join(lines)).replace("\n", "&#10;")
    classes = f"token p{logprobs.band(token) or 0}"
    if is_parting:
        classes += " parting"
    return f'<span class="{classes}" tabindex="0" data-tip="{tip}">{escape(text)}</span>'


def plot(series: Sequence[Sequence[Token]], parting: int | None = None) -> str:
    """Return a plot of logprob by position. For a long reply, only the lowest point of each stretch is drawn."""
    count = max(map(len, series))
    lowest = -1.0
    for tokens in series:
        lowest = min([lowest, *measured(tokens)])

    def x(position: float) -> float:
        return round(_MARGIN + position * (_PLOT_WIDTH - _MARGIN - 12) / max(1, count - 1), 1)

    def y(logprob: float) -> float:
        return round(10 + min(1.0, max(0.0, logprob / lowest)) * (_PLOT_HEIGHT - 32), 1)

    marks = []
    for level in (0.0, lowest / 2, lowest):
        marks.append(f'<path class="grid" d="M{_MARGIN} {y(level)}H{_PLOT_WIDTH - 12}"/>')
        marks.append(f'<text x="{_MARGIN - 8}" y="{y(level) + 4}" text-anchor="end">{level:.1f}</text>')
    marks.append(f'<text x="{x(0)}" y="{_PLOT_HEIGHT - 4}" text-anchor="start">token 1</text>')
    if count > 1:
        marks.append(f'<text x="{x(count - 1)}" y="{_PLOT_HEIGHT - 4}" text-anchor="end">{count:,}</text>')
    if parting is not None:
        marks.append(f'<path class="parting" d="M{x(parting)} 4V{_PLOT_HEIGHT - 18}"/>')
    step = -(-count // _MOST_POINTS)
    for index, tokens in enumerate(series):
        points = []
        for start in range(0, len(tokens), step):
            if stretch := measured(tokens[start : start + step]):
                points.append((x(start), y(min(stretch))))
        line = " ".join(f"{a},{b}" for a, b in points)
        marks.append(f'<polyline class="{side_class(index)}" points="{line}"/>')
        if count <= _MOST_DOTS:
            marks += [f'<circle class="{side_class(index)}" cx="{a}" cy="{b}" r="2"/>' for a, b in points]
    box = f'viewBox="0 0 {_PLOT_WIDTH} {_PLOT_HEIGHT}" role="img" aria-label="logprob by position"'
    return f'<h3>logprob by position</h3><svg class="plot" {box}>{"".join(marks)}</svg>'
