"""Pieces of a page. Every recorded string goes through `escape`."""

import html
from collections.abc import Sequence

from reccli.model import Token, measured
from reccli.ops import confidence
from reccli.render import logprobs, words
from reccli.render.words import decimal, percent, quoted

_PLOT_WIDTH, _PLOT_HEIGHT, _MARGIN = 900, 130, 44
_MOST_POINTS = 900


def escape(text: str) -> str:
    return html.escape(words.safe(text))


def tag(name: str, text: str, css_class: str = "") -> str:
    attribute = f' class="{css_class}"' if css_class else ""
    return f"<{name}{attribute}>{escape(text)}</{name}>"


def legend() -> str:
    bands = "".join(tag("span", name, f"p{band}") for band, (_, name, _) in enumerate(logprobs.BANDS))
    return f'<p class="legend">{bands} Hover over a token, or tab to it, for its alternatives.</p>'


def shaded(text: str, tokens: Sequence[Token], parting: int | None = None) -> str:
    """The text with its tokens marked up. Tokens that spell none of it, as in a tool call, stand in for it."""
    stretches = confidence.align(text, tokens) if text else [(token.text, i) for i, token in enumerate(tokens)]
    spans = (escape(stretch) if i is None else _token(stretch, tokens[i], i, i == parting) for stretch, i in stretches)
    return f'<div class="text reply">{"".join(spans)}</div>'


def _token(text: str, token: Token, position: int, is_parting: bool) -> str:
    band = logprobs.band(token) or 0
    lines = [f"token {position + 1} · logprob {decimal(token.logprob, 4)}"]
    lines += [
        f"{percent(logprob):>6}  {quoted(rival)}"
        for rival, logprob in [(token.text, token.logprob), *confidence.rivals(token)]
    ]
    tip = escape("\n".join(lines)).replace("\n", "&#10;")
    return f'<span class="token p{band}{" parting" * is_parting}" tabindex="0" data-tip="{tip}">{escape(text)}</span>'


def plot(series: Sequence[Sequence[Token]], parting: int | None = None) -> str:
    """Logprob by position. A long reply keeps the lowest point of each stretch."""
    count = max(map(len, series))
    lowest = min(-1.0, *(min(measured(tokens), default=0) for tokens in series))

    def x(position: float) -> float:
        return round(_MARGIN + position * (_PLOT_WIDTH - _MARGIN - 12) / max(1, count - 1), 1)

    def y(logprob: float) -> float:
        return round(10 + min(1.0, max(0.0, logprob / lowest)) * (_PLOT_HEIGHT - 32), 1)

    marks = []
    for level in (0.0, lowest / 2, lowest):
        marks.append(f'<path class="grid" d="M{_MARGIN} {y(level)}H{_PLOT_WIDTH - 12}"/>')
        marks.append(f'<text x="{_MARGIN - 8}" y="{y(level) + 4}" text-anchor="end">{level:.1f}</text>')
    for position, anchor, label in ((0, "start", "token 1"), (count - 1, "end", f"{count:,}"))[: 1 + (count > 1)]:
        marks.append(f'<text x="{x(position)}" y="{_PLOT_HEIGHT - 4}" text-anchor="{anchor}">{label}</text>')
    if parting is not None:
        marks.append(f'<path class="parting" d="M{x(parting)} 4V{_PLOT_HEIGHT - 18}"/>')
    step = -(-count // _MOST_POINTS)
    for index, tokens in enumerate(series):
        lows = ((start, measured(tokens[start : start + step])) for start in range(0, len(tokens), step))
        points = [(x(start), y(min(stretch))) for start, stretch in lows if stretch]
        marks.append(f'<polyline class="s{index % 4}" points="{" ".join(f"{a},{b}" for a, b in points)}"/>')
        marks += [f'<circle class="s{index % 4}" cx="{a}" cy="{b}" r="2"/>' for a, b in points if count <= 200]
    box = f'viewBox="0 0 {_PLOT_WIDTH} {_PLOT_HEIGHT}" role="img" aria-label="logprob by position"'
    return f'<h3>logprob by position</h3><svg class="plot" {box}>{"".join(marks)}</svg>'
