"""Server-sent events whose data is JSON.

More lenient than the standard in one way: a `data:` line that is whole JSON is an event, blank line or not.
"""

import re
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from reccli.errors import Damaged
from reccli.model import Json, Problem
from reccli.wire import json_text
from reccli.wire.frames import Frames, event_patches, unreadable
from reccli.wire.json_patch import patch_bytes
from reccli.wire.patches import REMOVE, Patch
from reccli.wire.splices import splice

_START = re.compile(rb"(?:\s++|(?::|(?:event|id|retry):)[^\r\n]*[\r\n])*+data:")
_OTHER_FIELD = re.compile(rb":|retry:|(?:data|event|id)\s*$")
_BLANK_LINE = re.compile(rb"(?:\r\n|\r|\n){0,2}")
_KEEP_ALIVES = (b"ping", b"keepalive", b"keep-alive", b"heartbeat")


class _Data(NamedTuple):
    """The payload of one `data:` line."""

    line: int
    opens: int  # where the line starts
    start: int
    end: int


def matches(data: bytes) -> bool:
    return bool(_START.match(data))


def read(data: bytes) -> Frames | None:
    return _Reader(data).read() if matches(data) else None


class _Reader:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.events: list[Json] = []
        self.spans: list[tuple[int, list[_Data]]] = []  # where each event's first field starts, and its data
        self.problems: list[Problem] = []
        self.stops: list[int] = []
        self.failures: set[int] = set()
        self.name = b""
        self.opened: int | None = None
        self.pending: list[_Data] = []

    def read(self) -> Frames:
        position = 0
        for number, line in enumerate(self.data.splitlines(keepends=True), 1):
            content = line.strip()
            end = position + len(line.rstrip())
            if not content:
                self._dispatch()
            elif content.startswith(b"data:"):
                self._data(_Data(number, position, end - len(content[5:].lstrip()), end))
            elif content.startswith((b"event:", b"id:")):
                self.opened = position if self.opened is None else self.opened
                self.name = content[6:].strip() if content.startswith(b"event:") else self.name
            elif not _OTHER_FIELD.match(content):  # a bare JSON error, or debris to warn about
                self._data(_Data(number, position, end - len(content), end))
            position += len(line)
        self._dispatch()
        write = partial(_write, self.data, self.spans)
        starts = [lines[0].opens for _, lines in self.spans]
        return Frames("sse", self.events, write, True, self.problems, self.stops, self.failures, starts=starts)

    def _data(self, data: _Data) -> None:
        if self.pending or self._accept([data]):
            self.pending.append(data)

    def _accept(self, lines: list[_Data]) -> Damaged | None:
        """Take the lines as one event, or return why they are none."""
        payload = b"\n".join([self.data[line.start : line.end] for line in lines])
        if payload == b"[DONE]":
            self.stops.append(len(self.events))
        elif payload and payload not in _KEEP_ALIVES:
            try:
                event = json_text.parse(payload)
            except Damaged as error:
                if self.name in _KEEP_ALIVES:
                    return None
                if self.name != b"error" or payload.startswith(b"{"):
                    return error
                event = payload.decode("utf-8", "replace")
            if self.name == b"error":
                self.failures.add(len(self.events))
            self.events.append(event)
            self.spans.append((lines[0].opens if self.opened is None else self.opened, lines))
        self.opened = None
        return None

    def _dispatch(self) -> None:
        if self.pending and self._accept(self.pending):
            for line in self.pending:
                if error := self._accept([line]):
                    self.problems.append(unreadable(f"the event on line {line.line} of the body", error.cause))
        self.pending, self.name, self.opened = [], b"", None


def _write(data: bytes, spans: list[tuple[int, list[_Data]]], patch: Patch) -> bytes:
    splices = []
    for index, change in event_patches(patch).items():
        opened, lines = spans[index]
        start, end = lines[0].start, lines[-1].end
        if change is REMOVE:
            blank = _BLANK_LINE.match(data, end)
            splices.append((opened, blank.end() if blank else end, b""))
            continue
        payload = patch_bytes(b"\n".join(data[line.start : line.end] for line in lines), change)
        gaps = [data[line.end : following.start] for line, following in pairwise(lines)]
        first, *rest = payload.split(b"\n")
        more = b"".join(gaps[min(i, len(gaps) - 1)] + line for i, line in enumerate(rest))
        splices.append((start, end, first + more))
    return splice(data, splices)
