"""Several JSON values in a row: one a line, pretty-printed one after another, or in an array that was cut short."""

import json
import re
from functools import partial
from typing import NamedTuple

from reccli.errors import Damaged, too_deep
from reccli.model import Json, Problem
from reccli.wire import json_text
from reccli.wire.frames import Frames, event_patches, unreadable
from reccli.wire.json_patch import patch_bytes
from reccli.wire.patches import REMOVE, Patch
from reccli.wire.splices import splice

_START = re.compile(rb"\s*+(\[\s*)?\{")
_GAP = re.compile(r"[\s,]*")
_LINE_END = re.compile(rb"[ \t]*(?:\r\n|\r|\n)?")


def read(data: bytes) -> Frames | None:
    start = _START.match(data)
    if not start:
        return None
    found = None if start[1] else _read_lines(data)
    events, spans, problems, stops = found or _read_run(data, start.end() - 1)
    if not events:
        return None
    if start[1] and not problems:
        problems.append(Problem("cut-short", "the JSON array of events is not closed"))
    return Frames("json-lines", events, partial(_write, data, spans), True, problems, stops)


class _Found(NamedTuple):
    events: list[Json]
    spans: list[tuple[int, int]]
    problems: list[Problem]
    stops: list[int]


def _read_lines(data: bytes) -> _Found | None:
    """None if the values are not laid out one a line."""
    events, spans, problems, stops = found = _Found([], [], [], [])
    position = 0
    for number, line in enumerate(data.splitlines(keepends=True), 1):
        content = line.strip()
        if content == b"[DONE]":
            stops.append(len(events))
        elif content:
            try:
                events.append(json_text.parse(content))
                spans.append((position, position + len(line.rstrip())))
            except Damaged as error:
                if not events and (len(content) < 16 or problems):
                    return None
                problems.append(unreadable(f"line {number} of the body", error.cause))
        position += len(line)
    return found if events else None


def _read_run(data: bytes, position: int) -> _Found:
    events, spans, problems, _ = found = _Found([], [], [], [])
    text, scan = data.decode("latin-1"), json.JSONDecoder().raw_decode  # latin-1 keeps offsets in bytes
    while position < len(text):
        try:
            end = scan(text, position)[1]
            events.append(json_text.parse(data[position:end]))
        except RecursionError:
            raise too_deep() from None
        except (ValueError, Damaged):
            line = text.count("\n", 0, position) + 1
            problems.append(unreadable(f"the body from line {line} on", "broken JSON"))
            break
        spans.append((position, end))
        gap = _GAP.match(text, end)
        position = gap.end() if gap else end
    return found


def _write(data: bytes, spans: list[tuple[int, int]], patch: Patch) -> bytes:
    splices = []
    for index, change in event_patches(patch).items():
        start, end = spans[index]
        if change is REMOVE:
            line_end = _LINE_END.match(data, end)
            splices.append((start, line_end.end() if line_end else end, b""))
        else:
            splices.append((start, end, patch_bytes(data[start:end], change)))
    return splice(data, splices)
