"""Prints styled lines, paragraphs and tables, with their control characters escaped.

All terminal text passes through here. Lines are written directly rather than through `Console.print`, which is some
fifty times slower on long tables.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import NamedTuple, TypeAlias

from rich.cells import cell_len, set_cell_size

from reccli.output.words import one_line, safe

Span: TypeAlias = tuple[str, str]  # text, and a rich style
Spans: TypeAlias = Sequence[str | Span]

_WORDS = re.compile(r"\n|[^ \n]+ *| +")
_GAP = "  "


class Column(NamedTuple):
    title: str
    right: bool = False
    least: int | None = None  # how far it may shrink to fit; None if not at all
    keep_end: bool = False  # shrink by cutting the start
    style: str = ""


class Screen:
    def __init__(self, write: Callable[[str], object], *, width: int, color: bool, fit: bool) -> None:
        """Set up a screen.

        With `fit`, text is wrapped and tables are cut to the width; without it, lines stay whole for a pipe.
        """
        self.write = write
        self.width = width
        self.color = color
        self.fit = fit

    def line(self, *spans: str | Span) -> None:
        self.put(_on_one_line(spans))

    def put(self, spans: Iterable[Span]) -> None:
        """Write a line of spans whose control characters are already escaped."""
        self.write("".join([self._painted(*span) for span in spans]).rstrip(" ") + "\n")

    def _painted(self, text: str, style: str) -> str:
        if style and self.color:
            return _make_painter(style)(text)
        return text

    def heading(self, title: str) -> None:
        title = one_line(title)
        if self.fit:
            title = cut(title, self.width, keep_end=True)
        self.put([(title, "bold"), (" " + "─" * max(0, self.width - _width(title) - 1), "dim")])

    def paragraph(self, spans: Spans, lead: str | Span = "  ", hang: str | Span | None = None) -> None:
        """Print text with `lead` before its first line, and `hang` or an equal indent before the others."""
        margin = _styled(lead)
        indent = _styled(hang or " " * _width(margin[0]))
        width = None
        if self.fit:
            width = max(10, self.width - _width(indent[0]))
        for line in wrap(spans, width):
            self.put([margin, *line])
            margin = indent

    def fields(self, fields: Sequence[tuple[str, str | None]]) -> None:
        width = max(len(name) for name, _ in fields)
        for name, value in fields:
            if value:
                self.paragraph([one_line(value)], (f"  {name:<{width}}{_GAP}", "dim"))

    def table(self, columns: Sequence[Column], rows: Iterable[Spans], indent: str = "", *, whole: bool = False) -> None:
        """Print a table, leaving out columns that are empty throughout.

        Cells are cut to fit, unless they are wanted `whole`.
        """
        cells = list(map(_on_one_line, rows))
        if not cells:
            return
        widths = {}
        for i, column in enumerate(columns):
            if need := max(_width(row[i][0]) for row in cells):
                widths[i] = max(need, len(column.title))
        if self.fit and not whole:
            _shrink(widths, columns, self.width - len(indent) - len(_GAP) * (len(widths) - 1))
        if any(column.title for column in columns):
            cells.insert(0, [(column.title, "dim") for column in columns])
        for row in cells:
            line = _GAP.join([self._cell(row[i], columns[i], width) for i, width in widths.items()])
            self.write((indent + line).rstrip(" ") + "\n")

    def _cell(self, span: Span, column: Column, width: int) -> str:
        text, style = span
        spare = width - _width(text)
        if spare < 0:
            text = cut(text, width, keep_end=column.keep_end)
            spare = width - _width(text)
        if self.color:
            text = self._painted(text, style or column.style)
        return " " * spare + text if column.right else text + " " * spare


@cache
def _make_painter(style: str) -> Callable[[str], str]:
    from rich.color import ColorSystem  # output without colour does not pay for these imports
    from rich.style import Style

    return partial(Style.parse(style).render, color_system=ColorSystem.EIGHT_BIT)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return cell_len(text)


def _styled(span: str | Span) -> Span:
    if isinstance(span, str):
        return span, ""
    return span


def _on_one_line(spans: Spans) -> list[Span]:
    return [(one_line(span), "") if isinstance(span, str) else (one_line(span[0]), span[1]) for span in spans]


def _shrink(widths: dict[int, int], columns: Sequence[Column], room: int) -> None:
    """Narrow the columns until they fit, each time taking from the one that is furthest above its least width."""
    least = {}
    for i, column in enumerate(columns):
        if i in widths and column.least:
            least[i] = column.least
            widths[i] = min(widths[i], max(room, column.least))
    while sum(widths.values()) > room and least:
        widest = max(least, key=lambda i: widths[i] / least[i])
        if widths[widest] <= 3:
            break
        widths[widest] -= 1


def cut(text: str, width: int, *, keep_end: bool = False) -> str:
    if _width(text) <= width:
        return text
    if keep_end:
        return "…" + set_cell_size(text[::-1], width - 1)[::-1]
    return set_cell_size(text, width - 1) + "…"


def abridge(text: str, width: int) -> str:
    """Return the start of a text on one line, with each run of white space as one space."""
    return cut(one_line(" ".join(text.split())), width)


def wrap(spans: Spans, width: int | None) -> list[list[Span]]:
    """Break spans into escaped lines, between words. A word may run over several spans, as tokens do."""
    tab = "\t"
    if width:
        tab = "    "
    styled = [(safe(text).replace("\t", tab), style) for text, style in map(_styled, spans)]
    breaks = iter(_breaks("".join([text for text, _ in styled]), width))
    lines: list[list[Span]] = [[]]
    position, stop = 0, next(breaks, None)
    for text, style in styled:
        start, end = position, position + len(text)
        while stop is not None and stop < end + (text[-1:] == "\n"):
            lines[-1].append((text[position - start : stop - start].removesuffix("\n"), style))
            lines.append([])
            position, stop = stop, next(breaks, None)
        lines[-1].append((text[position - start :], style))
        position = end
    return [_trimmed(line) for line in lines]


def _trimmed(line: list[Span]) -> list[Span]:
    while line and not line[-1][0].rstrip(" "):
        line.pop()
    if line:
        return [*line[:-1], (line[-1][0].rstrip(" "), line[-1][1])]
    return line


def _breaks(text: str, width: int | None) -> Iterable[int]:
    """Yield the offset at which each line after the first starts."""
    if width is None:
        yield from map(re.Match.end, re.finditer("\n", text))
        return
    used = 0
    for word in _WORDS.finditer(text):
        size = _width(word[0].rstrip(" "))
        if word[0] == "\n":
            yield word.end()
            used = 0
        elif size > width:  # too long for any line, so it breaks wherever it must
            for offset, character in enumerate(word[0], word.start()):
                if used + _width(character) > width and character != " ":
                    yield offset
                    used = 0
                used += _width(character)
        else:
            if size and used + size > width:
                yield word.start()
                used = 0
            used += _width(word[0])
