"""One comparison on a terminal: two columns where it is wide, else unified. Both read without colour."""

from itertools import zip_longest

from rich.cells import cell_len

from reccli.dialects import prompts
from reccli.ops.diff import texts
from reccli.ops.diff.compare import Comparison
from reccli.ops.diff.texts import Stretch
from reccli.ops.diff.tokens import TokenComparison
from reccli.ops.diff.values import Difference
from reccli.plurals import counted
from reccli.render.diff import phrases
from reccli.render.screen import Column, Screen, Span, Spans, cut, wrap
from reccli.render.words import decimal, percent, quoted

WIDE = 120

_SIGNS: tuple[Span, Span] = (("  - ", "red"), ("  + ", "green"))
_CONTEXT = 120  # characters of unchanged text to keep on each side of a change
_MOST_CHANGES = 100
_LONGEST_VALUE = 600
_ALIKE = 0.5  # below this share of common text, marks inside one paragraph would be confetti


def comparison(screen: Screen, shown: Comparison, *, full: bool) -> None:
    if not (shown.a and shown.b):
        side = phrases.present(shown)
        screen.line((f"{shown.status} ", "bold green" if shown.b else "bold red"), (phrases.name(side), "bold"))
        for line in filter(None, [side.exchange.test_id, phrases.brief(shown)]):
            screen.paragraph([(line, "dim")])
        return
    screen.line(("- A ", "red"), (phrases.name(shown.a), "bold"))
    screen.line(("+ B ", "green"), (phrases.name(shown.b), "bold"))
    if shown.b.exchange.test_id and shown.a.exchange.test_id == shown.b.exchange.test_id:
        screen.paragraph([(shown.b.exchange.test_id, "dim")], "    ")
    changes = [change for change in shown.changes if not phrases.is_logprob_gap(change)]
    after_line = False
    for change in changes if full else changes[:_MOST_CHANGES]:
        after_line = _change(screen, change, phrases.title(change, shown), after_line=after_line, full=full)
    if not full and len(changes) > _MOST_CHANGES:
        screen.line((f"… {counted(len(changes) - _MOST_CHANGES, 'more change')} (--full)", "dim"))
    if shown.tokens and (shown.tokens.forks or len(changes) < len(shown.changes)):
        _logprobs(screen, shown, shown.tokens)


def _change(screen: Screen, change: Difference, title: str, *, after_line: bool, full: bool) -> bool:
    """Returns whether it took one line. Those stand together, with no gap between them."""
    values = [phrases.value(item) for item in (change.a, change.b)]
    line: Spans = [(title, "bold"), "  ", (values[0], "red"), " → ", (values[1], "green")]
    if change.measures:
        line = [(title, "bold"), "  ", phrases.measures(change)]
    elif change.only:
        line = [(title, "bold"), "  ", (f"- {values[0]}", "red") if change.only == "a" else (f"+ {values[1]}", "green")]
    fits = sum(cell_len(span if isinstance(span, str) else span[0]) for span in line) <= screen.width
    is_line = not phrases.is_text(change) and (fits or bool(change.measures))
    if not (is_line and after_line):
        screen.line()
    if is_line:
        screen.paragraph(line, "", "  ")
        return True
    screen.line((title, "bold"))
    if phrases.is_text(change):
        _texts(screen, prompts.without_base64(change.a), prompts.without_base64(change.b), full=full)
        return False
    for sign, text, absent in zip(_SIGNS, values, "ba", strict=True):
        if change.only != absent:
            screen.paragraph([(text if full else cut(text, _LONGEST_VALUE), sign[1])], sign)
    return False


def _texts(screen: Screen, a: str, b: str, *, full: bool) -> None:
    found = texts.stretches(a, b)
    alike = texts.share_in_common(found) >= _ALIKE
    found = found if full else [_elided(stretch, i == 0, i == len(found) - 1) for i, stretch in enumerate(found)]
    if screen.width >= WIDE:
        _columns(screen, found)
    elif alike:
        screen.paragraph([span for stretch in found for span in _marked(screen, stretch, removed=True, added=True)])
    else:
        for sign, text, removed in zip(_SIGNS, (a, b), (True, False), strict=True):
            spans = [span for stretch in found for span in _marked(screen, stretch, removed=removed, added=not removed)]
            spans = spans if any(stretch.common.strip() for stretch in found) else [(text, sign[1])]
            screen.paragraph(spans if text else [("(none)", "dim")], sign, sign)


def _elided(stretch: Stretch, first: bool, last: bool) -> Stretch:
    text = stretch.common
    if len(text) < 3 * _CONTEXT:
        return stretch
    head = "" if first else text[:_CONTEXT].rpartition(" ")[0] + " "
    tail = "" if last else " " + text[-_CONTEXT:].partition(" ")[2]
    return stretch._replace(common=f"{head}[… {len(text) - len(head + tail):,} characters the same …]{tail}")


def _marked(screen: Screen, stretch: Stretch, *, removed: bool, added: bool) -> list[Span]:
    """Without colour, git's word-diff brackets. With it, they are kept only where a change is all white space."""
    spans = [(stretch.common, "")]
    for wanted, text, marks, style in (
        (removed, stretch.removed, "[-{}-]", "red"),
        (added, stretch.added, "{{+{}+}}", "green"),
    ):
        if wanted and text:
            bare = screen.color and text.strip() and not (removed and added)
            spans.append((text if bare else marks.format(text.replace("\r", "\\r")), style))
    return spans


def _columns(screen: Screen, found: list[Stretch]) -> None:
    """The sides line up again at every line break that they share."""
    width = (screen.width - 11) // 2
    blocks: list[tuple[list[Span], list[Span]]] = [([], [])]
    for stretch in found:
        *lines, rest = stretch.common.split("\n")
        for line in lines:
            for column in blocks[-1]:
                column.append((line, ""))
            blocks.append(([], []))
        for column, removed in zip(blocks[-1], (True, False), strict=True):
            column += _marked(screen, stretch._replace(common=rest), removed=removed, added=not removed)
    for left, right in blocks:
        for x, y in zip_longest(wrap(left, width), wrap(right, width), fillvalue=list[Span]()):
            padding = " " * (width - sum(cell_len(text) for text, _ in x))
            signs = [
                (sign[0][2:] if any(style for _, style in line) else "  ", sign[1])
                for sign, line in zip(_SIGNS, (x, y), strict=True)
            ]
            screen.put([("  ", ""), signs[0], *x, (padding + " │ ", "dim"), signs[1], *y])


def _logprobs(screen: Screen, shown: Comparison, tokens: TokenComparison) -> None:
    screen.line()
    screen.line(("logprobs", "bold"))
    for sentence in filter(None, [*phrases.parting(shown, tokens), phrases.gaps(tokens)]):
        screen.paragraph([sentence])
    rows: list[Spans] = []
    for index, (letter, side) in enumerate((("- A", shown.a), ("+ B", shown.b))):
        cells = ["", "", ""]
        if tokens.forks and side:
            fork, other = tokens.forks[index], tokens.forks[1 - index]
            following = side.exchange.choices[0].tokens[tokens.shared :][: 4 if tokens.tokenizers_differ else 1]
            cells = [
                " ".join(quoted(token.text) for token in following),
                percent(fork.logprob),
                phrases.others_chance(fork, other),
            ]
        rows.append([(letter, _SIGNS[index][1]), *cells, decimal(tokens.perplexities[index], 2)])
    columns = [Column(""), Column("chose", least=12), Column("prob", right=True), Column("the other's token", least=20)]
    screen.line()
    screen.table([*columns, Column("perplexity", right=True)], rows, "  ")
