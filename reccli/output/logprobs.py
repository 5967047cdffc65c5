"""Prints tokens and their probabilities. Whatever colour shows is also given in text."""

from collections import Counter
from collections.abc import Sequence

from reccli.model import Token, mean_logprob, measured, perplexity, probability
from reccli.output.screen import Column, Screen, Span, Spans
from reccli.output.words import decimal, percent, quoted
from reccli.plurals import counted
from reccli.recording import token_alignment

# The least probability in each band, its name and its style.
BANDS = ((0.9, "≥90%", "green"), (0.5, "≥50%", "yellow"), (0.1, "≥10%", "dark_orange"), (0.0, "<10%", "bold red"))

_LEAST_CERTAIN = 5
_CONTEXT_TOKENS = 4
_BAR_WIDTH = 8


def band(token: Token) -> int | None:
    """Return the index in `BANDS` of a token's probability, or None if the probability is unknown."""
    chance = probability(token.logprob)
    for position, (least, _, _) in enumerate(BANDS):
        if chance is not None and chance >= least:
            return position
    return None


def style(token: Token) -> str:
    position = band(token)
    if position is None:
        return ""
    return BANDS[position][2]


def shaded(text: str, tokens: Sequence[Token]) -> Spans:
    spans: list[str | Span] = []
    for stretch, position in token_alignment.align(text, tokens):
        if position is None:
            spans.append(stretch)
        else:
            spans.append((stretch, style(tokens[position])))
    return spans


def overview(screen: Screen, tokens: Sequence[Token], suffix: str) -> None:
    _statistics(screen, tokens, suffix)
    counts = Counter(map(style, tokens))
    legend: list[str | Span] = []
    for _, name, color in BANDS:
        legend += [(f"■ {name}" if screen.color else name, color), f": {counts[color]:,}   "]
    screen.paragraph(legend)
    columns = [
        Column("#", right=True, style="dim"),
        Column("least certain", least=16),
        Column("prob", right=True),
        Column("after", least=16, keep_end=True, style="dim"),
        Column("alternatives", least=22),
    ]
    rows: list[Spans] = []
    for i in token_alignment.least_certain(tokens, _LEAST_CERTAIN):
        before = "".join(token.text for token in tokens[max(0, i - _CONTEXT_TOKENS) : i])
        token = tokens[i]
        rows.append(
            [
                str(i + 1),
                (quoted(token.text), style(token)),
                percent(token.logprob),
                before and quoted(before),
                _rivals(token, 2),
            ]
        )
    if rows:
        screen.line()
    screen.table(columns, rows, "  ")


def _statistics(screen: Screen, tokens: Sequence[Token], suffix: str) -> None:
    screen.line((f"logprobs{suffix}", "bold"))
    facts = [counted(len(tokens), "token")]
    if count := len(measured(tokens)):
        facts += [f"mean logprob {decimal(mean_logprob(tokens))}", f"perplexity {decimal(perplexity(tokens), 2)}"]
    if count < len(tokens):
        facts.append(f"{len(tokens) - count:,} unmeasured, left out")
    screen.paragraph([" · ".join(facts)])


def _rivals(token: Token, most: int | None = None) -> str:
    return "  ".join(f"{quoted(text)} {percent(logprob)}" for text, logprob in token_alignment.rivals(token)[:most])


def table(screen: Screen, tokens: Sequence[Token], suffix: str, *, full: bool) -> None:
    _statistics(screen, tokens, suffix)
    screen.line()
    columns = [
        Column("#", right=True, style="dim"),
        Column("token", least=24),
        Column("logprob", right=True),
        Column("prob", right=True),
        Column(""),
        Column("alternatives", least=24),
    ]
    screen.table(columns, (_row(number, token) for number, token in enumerate(tokens, 1)), "  ", whole=full)


def _row(number: int, token: Token) -> Spans:
    band, bar = style(token), "█" * round((probability(token.logprob) or 0) * _BAR_WIDTH)
    return [
        str(number),
        (quoted(token.text), band),
        decimal(token.logprob, 4),
        percent(token.logprob),
        (bar or "▏", band),
        _rivals(token),
    ]
