"""Reads several JSON values in a row: one a line, pretty-printed one after another, or in an array that was cut short.

Anything between them that is not JSON is kept as text, with a warning.
"""

import json
import re
from codecs import BOM_UTF8
from functools import partial
from typing import NamedTuple

from reccli.errors import Damaged, too_deep
from reccli.model import Json, Problem
from reccli.wire import json_text
from reccli.wire.frames import Frames, event_patches, rewrite_event, unreadable
from reccli.wire.patches import REMOVE, Patch, Repeat
from reccli.wire.splices import splice

_START = re.compile(rb"\s*+(\[\s*)?\{")
_GAP = re.compile(r"[\s,]*")
_LINE_END = re.compile(rb"[ \t]*(?:\r\n|\r|\n)?")
_SHORTEST_BROKEN_LINE = 16  # anything shorter is the opening of pretty-printed JSON


class _Span(NamedTuple):
    start: int
    end: int
    is_text: bool = False


class _Found:
    def __init__(self) -> None:
        self.events: list[Json] = []
        self.spans: list[_Span] = []
        self.problems: list[Problem] = []
        self.stops: list[int] = []
        self.has_json = False

    def add_json(self, data: bytes, start: int, end: int) -> None:
        self.events.append(json_text.parse(data[start:end]))
        self.spans.append(_Span(start, end))
        self.has_json = True

    def add_text(self, data: bytes, start: int, end: int, problem: Problem) -> None:
        self.events.append(data[start:end].decode("utf-8", "surrogateescape"))
        self.spans.append(_Span(start, end, is_text=True))
        self.problems.append(problem)


def read(data: bytes) -> Frames | None:
    start = _START.match(data)
    if not start:
        return None
    is_array = bool(start[1])
    found = None if is_array else _read_lines(data)
    found = found or _read_run(data, start.end() - 1)
    if not found.has_json:
        return None
    if is_array and not found.problems:
        found.problems.append(Problem("cut-short", "the JSON array of events is not closed"))
    return Frames("json-lines", found.events, partial(_write, data, found.spans), True, found.problems, found.stops)


def read_lines(data: bytes) -> Frames | None:
    """Read a file with one JSON value on each line. Other lines are kept as text. Return None if all are."""
    found = _read_lines(data, is_known=True)
    if not found:
        return None
    starts = [span.start for span in found.spans]
    return Frames("json-lines", found.events, partial(_write, data, found.spans), True, found.problems, starts=starts)


def _read_lines(data: bytes, *, is_known: bool = False) -> _Found | None:
    """Read one JSON value from each line. Return None if the values are not laid out that way.

    Unless that layout `is_known`, broken lines at the start speak against it.
    """
    found, position = _Found(), 0
    for number, line in enumerate(data.splitlines(keepends=True), 1):
        if line.startswith(BOM_UTF8):  # where files that each had one were joined
            line, position = line.removeprefix(BOM_UTF8), position + len(BOM_UTF8)
        content, end = line.strip(), position + len(line.rstrip())
        if content == b"[DONE]":
            found.stops.append(len(found.events))
        elif content:
            try:
                found.add_json(data, position, end)
            except Damaged as error:
                is_other_layout = not found.has_json and (len(content) < _SHORTEST_BROKEN_LINE or found.problems)
                if is_other_layout and not is_known:
                    return None
                found.add_text(data, position, end, unreadable(f"line {number} of the body", error.cause))
        position += len(line)
    if not found.has_json:
        return None
    return found


def _read_run(data: bytes, position: int) -> _Found:
    found = _Found()
    text, scan = data.decode("latin-1"), json.JSONDecoder().raw_decode  # latin-1 keeps offsets in bytes
    while position < len(text):
        try:
            end = scan(text, position)[1]
            found.add_json(data, position, end)
        except RecursionError:
            raise too_deep() from None
        except (ValueError, Damaged):
            line = text.count("\n", 0, position) + 1
            found.add_text(data, position, len(data), unreadable(f"the body from line {line} on", "broken JSON"))
            break
        gap = _GAP.match(text, end)
        position = gap.end() if gap else end
    return found


def _write(data: bytes, spans: list[_Span], patch: Patch) -> bytes:
    splices = []
    for index, change in event_patches(patch).items():
        start, end, is_text = spans[index]
        if change is REMOVE:
            line_end = _LINE_END.match(data, end)
            splices.append((start, line_end.end() if line_end else end, b""))
        elif isinstance(change, Repeat):
            newline = b"\r\n" if b"\r\n" in data else b"\n"
            splices.append((end, end, (newline + data[start:end]) * change.copies))
        else:
            splices.append((start, end, rewrite_event(data[start:end], change, is_text=is_text)))
    return splice(data, splices)
