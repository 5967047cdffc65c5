"""Finds a recording in text that was copied from a web page, a chat or a log, among other lines or beside a gutter."""

import re
from collections.abc import Iterator

from reccli.wire.http import START_LINE

_BAR_LINES = re.compile(rb"(?:\n\|(?=\n|\Z))+")
_GUTTER = re.compile(rb"^[ \t]*+(?:[\w.-]++[ \t]*+)?(?:\||\xe2\x94\x82) ?", re.MULTILINE)  # `|`, `12 │` or `web-1 |`
_START = re.compile(
    rb"^[ \t]*+(?:\{\s*\"|\[\s*\{|(?:data|event): ?\S|(?:http_)?interactions:|[<>]? ?%s)" % START_LINE.pattern,
    re.MULTILINE,
)
_FENCE = re.compile(rb"^```", re.MULTILINE)
_LAST_LINE = re.compile(rb"(?s:.*)(?:[}\]]|\n0)[ \t]*$", re.MULTILINE)
_MOST_TRIES = 8


def without_gutter(data: bytes, *, loose: bool) -> bytes | None:
    """Return the text without its gutter, or None if it has none.

    A gutter on the same lines as the text counts only if `loose`, since every Markdown table has one.
    """
    data = data.replace(b"\r\n", b"\n")
    lines = data.count(b"\n")
    runs = [run.count(b"|") for run in _BAR_LINES.findall(data)]
    if len(runs) > 1 and sum(runs) * 3 > lines:  # a copied table: the cell borders became lines of their own
        per_line = min(runs[:-1])
        return _BAR_LINES.sub(lambda run: b"\n" * (run[0].count(b"|") // per_line - 1), data)
    if not loose:
        return None
    stripped, count = _GUTTER.subn(b"", data)
    if count * 2 > lines:
        return stripped
    return None


def candidates(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield each stretch of the text that may be a recording, with the number of lines above it."""
    for _, start in zip(range(_MOST_TRIES), _START.finditer(data), strict=False):
        fence = _FENCE.search(data, start.start())
        stretch = data[start.start() : fence.start() if fence else len(data)]
        last = _LAST_LINE.match(stretch)
        if last and b"interactions:" not in start[0] and not re.search(rb'[{"]', stretch[last.end() :]):
            stretch = last[0] + b"\n"
        yield data.count(b"\n", 0, start.start()), stretch
