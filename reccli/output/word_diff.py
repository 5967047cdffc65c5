"""Prints the word diff of two texts: in two columns on a wide terminal, and otherwise unified.

Two texts that have little in common are printed as two short blocks instead.
"""

from dataclasses import replace
from itertools import zip_longest

from rich.cells import cell_len

from reccli.dialects.common import media
from reccli.meaning import word_changes
from reccli.meaning.word_changes import Stretch
from reccli.output.screen import Screen, Span, wrap

MINUS: Span = ("  - ", "red")
PLUS: Span = ("  + ", "green")

_WIDE = 120
_CONTEXT = 120  # characters of unchanged text to keep on each side of a change
_OPENING_LINES = 8
_OPENING_LENGTH = 500


def show(screen: Screen, old: str, new: str, *, full: bool, is_excerpt: bool) -> None:
    a, b = media.without_binary(old), media.without_binary(new)
    found = word_changes.stretches(a, b)
    if not word_changes.are_related(found):
        is_whole = full or is_excerpt
        _print_side(screen, a if is_whole else _opening(a), MINUS)
        _print_side(screen, b if is_whole else _opening(b), PLUS)
        return
    if not full:
        last = len(found) - 1
        found = [_elided(stretch, is_first=i == 0, is_last=i == last) for i, stretch in enumerate(found)]
    if screen.width >= _WIDE:
        _columns(screen, found)
    else:
        screen.paragraph(_marked(screen, found, (MINUS, PLUS)))


def _opening(text: str) -> str:
    """Return the start of a long text, and say how much follows."""
    start = "\n".join(text[:_OPENING_LENGTH].split("\n")[:_OPENING_LINES])
    if len(text) - len(start) < _OPENING_LENGTH // 4:
        return text
    return f"{start} [… {len(text) - len(start):,} more characters (--full)]"


def _print_side(screen: Screen, text: str, sign: Span) -> None:
    if text:
        screen.paragraph([(text, sign[1])], sign, sign)
    else:
        screen.paragraph([("(none)", "dim")], sign)


def _elided(stretch: Stretch, *, is_first: bool, is_last: bool) -> Stretch:
    text, head, tail = stretch.common, "", ""
    if len(text) < 3 * _CONTEXT:
        return stretch
    if not is_first:
        head = text[:_CONTEXT].rpartition(" ")[0] + " "
    if not is_last:
        tail = " " + text[-_CONTEXT:].partition(" ")[2]
    return replace(stretch, common=f"{head}[… {len(text) - len(head + tail):,} characters the same …]{tail}")


def _marked(screen: Screen, found: list[Stretch], signs: tuple[Span, ...]) -> list[Span]:
    """Return the spans of a text with its changes marked.

    Git's word-diff brackets are used without colour, and also with it where both sides are shown or only white space
    changes.
    """
    spans = []
    for stretch in found:
        spans.append((stretch.common, ""))
        for sign, text, marks in ((MINUS, stretch.removed, "[-{}-]"), (PLUS, stretch.added, "{{+{}+}}")):
            if sign not in signs or not text:
                continue
            if not (screen.color and text.strip() and len(signs) == 1):
                text = marks.format(text.replace("\r", "\\r"))
            spans.append((text, sign[1]))
    return spans


def _columns(screen: Screen, found: list[Stretch]) -> None:
    width = (screen.width - 11) // 2
    for line in _split_lines(found):
        left = wrap(_marked(screen, line, (MINUS,)), width)
        right = wrap(_marked(screen, line, (PLUS,)), width)
        for x, y in zip_longest(left, right, fillvalue=list[Span]()):
            padding = " " * (width - sum(cell_len(text) for text, _ in x))
            screen.put([("  ", ""), _gutter(MINUS, x), *x, (padding + " │ ", "dim"), _gutter(PLUS, y), *y])


def _split_lines(found: list[Stretch]) -> list[list[Stretch]]:
    """Split the stretches at each line break that both texts share, so that the two columns line up again there."""
    blocks: list[list[Stretch]] = [[]]
    for stretch in found:
        *lines, rest = stretch.common.split("\n")
        for line in lines:
            blocks[-1].append(Stretch(line))
            blocks.append([])
        blocks[-1].append(replace(stretch, common=rest))
    return blocks


def _gutter(sign: Span, line: list[Span]) -> Span:
    is_changed = any(style for _, style in line)
    return sign[0][2:] if is_changed else "  ", sign[1]
