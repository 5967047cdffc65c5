"""Reads and writes server-sent events. An event's data is parsed as JSON, or else kept as text.

This is more lenient than the standard in one way: a `data:` line that is whole JSON is an event, with or without a
blank line after it.
"""

import re
from collections.abc import Mapping
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from reccli.errors import Damaged
from reccli.model import Json, Problem
from reccli.wire import json_text
from reccli.wire.frames import Frames, event_patches, rewrite_event, unreadable
from reccli.wire.patches import REMOVE, Patch
from reccli.wire.splices import splice

_START = re.compile(rb"(?:\s++|(?::|(?:event|id|retry):)[^\r\n]*[\r\n])*+data:")
_OTHER_FIELD = re.compile(rb":|retry:|(?:data|event|id)\s*$")
_BLANK_LINE = re.compile(rb"(?:\r\n|\r|\n){0,2}")
_NAME_FIELD = re.compile(rb"(?<![^\r\n])event:[ \t]*([^\r\n]*)")
_KEEP_ALIVES = ("ping", "keepalive", "keep-alive", "heartbeat")


class _Line(NamedTuple):
    """A line that holds data."""

    number: int
    opens: int  # where the line starts
    start: int
    end: int
    is_labelled: bool = True  # it has `data:` before it


class _Span(NamedTuple):
    opens: int  # where the event's first field starts
    lines: list[_Line]
    is_text: bool


def matches(data: bytes) -> bool:
    return bool(_START.match(data))


def read(data: bytes) -> Frames | None:
    if not matches(data):
        return None
    return _Reader(data).read()


class _Reader:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.events: list[Json] = []
        self.spans: list[_Span] = []
        self.problems: list[Problem] = []
        self.stops: list[int] = []
        self.names: dict[int, str] = {}
        # Of the block of lines being read:
        self.name = ""
        self.opened: int | None = None
        self.first_of_block = 0
        self.pending: list[_Line] = []

    def read(self) -> Frames:
        position = 0
        for number, line in enumerate(self.data.splitlines(keepends=True), start=1):
            if line.isspace():
                self._end_block()
            else:
                self._read_line(number, position, line.rstrip(b"\r\n"))
            position += len(line)
        self._end_block()
        return Frames(
            "sse",
            self.events,
            partial(_write, self.data, self.spans),
            is_stream=True,
            problems=self.problems,
            stops=self.stops,
            failures={event for event, name in self.names.items() if name == "error"},
            starts=[span.lines[0].opens for span in self.spans],
            names=self.names,
        )

    def _read_line(self, number: int, position: int, line: bytes) -> None:
        content = line.lstrip()
        end = position + len(line)
        if content.startswith(b"data:"):
            start = position + line.index(b":") + 1
            if self.data.startswith(b" ", start):
                start += 1
            self._take(_Line(number, position, start, end))
        elif content.startswith(b"error:"):  # llama.cpp's, in place of `data:`
            self.name = "error"
            self._take(_Line(number, position, position + line.index(b":") + 1, end))
        elif content.startswith((b"event:", b"id:")):
            if self.opened is None:
                self.opened = position
            if content.startswith(b"event:"):
                self.name = content[6:].strip().decode("utf-8", "replace")
                if self.first_of_block < len(self.events) and self.first_of_block not in self.names:
                    self.names[self.first_of_block] = self.name  # a field may follow the data
        elif not _OTHER_FIELD.match(content):  # a bare JSON error, or debris to warn about
            self._take(_Line(number, position, position, end, is_labelled=False))

    def _take(self, line: _Line) -> None:
        lines = [line]
        if self.pending or self._is_output(lines) or self._add_json(lines):
            self.pending.append(line)

    def _payload(self, lines: list[_Line]) -> bytes:
        if len(lines) == 1:  # as in nearly every event
            return self.data[lines[0].start : lines[0].end]
        return b"\n".join([self.data[line.start : line.end] for line in lines])

    def _add_json(self, lines: list[_Line]) -> Damaged | None:
        """Add the lines as one JSON event, or return the error if they are not JSON."""
        payload = self._payload(lines).strip()
        if payload == b"[DONE]":
            self.stops.append(len(self.events))
            self.opened = None
        elif payload:
            try:
                self._add(json_text.parse(payload), lines, is_text=False)
            except Damaged as error:
                return error
        return None

    def _add_text(self, lines: list[_Line]) -> None:
        text = self._payload(lines).decode("utf-8", "surrogateescape")
        if text.strip() not in _KEEP_ALIVES and self.name not in _KEEP_ALIVES:
            self._add(text, lines, is_text=True)

    def _add(self, event: Json, lines: list[_Line], *, is_text: bool) -> None:
        if self.name:
            self.names[len(self.events)] = self.name
        if self.opened is None:
            self.opened = lines[0].opens
        self.events.append(event)
        self.spans.append(_Span(self.opened, lines, is_text))
        self.opened = None

    def _end_block(self) -> None:
        if self.pending:
            self._add_pending()
        self.first_of_block = len(self.events)
        self.name, self.opened = "", None

    def _add_pending(self) -> None:
        lines, self.pending = self.pending, []
        if self._is_output(lines):
            self._add(self._payload(lines).decode("utf-8", "surrogateescape"), lines, is_text=True)
        elif self._add_json(lines):
            self._add_other(lines)

    def _is_output(self, lines: list[_Line]) -> bool:
        """Tell whether the lines are an `output` event of plain text, in which even a blank or a number is text."""
        return self.name == "output" and not self._payload(lines).startswith(b'{"')

    def _add_other(self, lines: list[_Line]) -> None:
        if all(map(self._is_plain_text, lines)):
            self._add_text(lines)
            return
        for line in lines:
            if error := self._add_json([line]):
                self._add_text([line])
                self.problems.append(unreadable(f"the event on line {line.number} of the body", error.cause))

    def _is_plain_text(self, line: _Line) -> bool:
        return line.is_labelled and not self._payload([line]).lstrip().startswith((b'{"', b"[DONE]"))


def rename_events(data: bytes, names: Mapping[int, str]) -> bytes:
    """Return a stream in which some events, given by their numbers, have a new name in their `event:` field."""
    reader = _Reader(data)
    reader.read()
    splices = []
    for number, name in names.items():
        if field := _NAME_FIELD.search(data, reader.spans[number].opens):
            splices.append((field.start(1), field.end(1), name.encode()))
    return splice(data, splices)


def _write(data: bytes, spans: list[_Span], patch: Patch) -> bytes:
    splices = []
    for index, change in event_patches(patch).items():
        span = spans[index]
        start, end = span.lines[0].start, span.lines[-1].end
        if change is REMOVE:
            blank = _BLANK_LINE.match(data, end)
            splices.append((span.opens, blank.end() if blank else end, b""))
        else:
            splices.append((start, end, _rewritten(data, span, change)))
    return splice(data, splices)


def _rewritten(data: bytes, span: _Span, patch: Patch) -> bytes:
    old = b"\n".join(data[line.start : line.end] for line in span.lines)
    first, *later = rewrite_event(old, patch, is_text=span.is_text).split(b"\n")
    gaps = [data[line.end : following.start] for line, following in pairwise(span.lines)] or [b"\ndata: "]
    for number, line in enumerate(later):
        first += gaps[min(number, len(gaps) - 1)] + line
    return first
