"""Logs in JSON Lines. A line is a request with its response, or one entry of a recorder's list, or a whole recording.

Each line is read by the container whose tree it has. A line that none reads is kept as data, with a warning.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from reccli import containers
from reccli.containers import request_response
from reccli.containers.common.http_fields import with_own
from reccli.containers.common.source import Source
from reccli.containers.protocol import Container, StoredExchange, StoredFile
from reccli.containers.request_response import entries, layouts
from reccli.errors import Damaged
from reccli.model import Json, Location, Problem
from reccli.wire import json_stream, json_text
from reccli.wire.frames import Frames, event_patches
from reccli.wire.json_patch import refine
from reccli.wire.nodes import Node
from reccli.wire.patches import Patch, nested

# One of the first lines is whole. Those before it may be a banner, or what rotation left of a line.
_OPENING = re.compile(rb'\s*+(?:[^\n]*+\n\s*+){0,3}?(?<![ \t])\[?\{ ?"[^\n]*[}\]][ \t\r]*+(?:\n|\Z)')
_MOST_TRIED = 20  # lines, in the search for a named recorder


class _Reader(NamedTuple):
    """A named recorder, and the place in its tree that a line stands for."""

    container: Container
    place: Location

    def read(self, source: Source, line: Node) -> Sequence[StoredExchange]:
        tree = line.value
        if self.place:
            tree = nested(self.place[:-1], [tree])  # type: ignore[arg-type]
        with suppress(Damaged):
            if stored := self.container.read(source.with_root(Node(tree, line.location))):
                if self.place or len(stored.exchanges) != 1:
                    return stored.exchanges
                return [stored.exchanges[0]._replace(entries=[line])]
        return []


class JsonLines(Container):
    """Stands in for the recorder of the lines, without its rules for the names and owners of files."""

    def __init__(self, recorder: Container) -> None:
        self.name, self.message_form, self._recorder = recorder.name, recorder.message_form, recorder

    def own_fields(self, document: Json) -> dict[str, Json]:
        return self._recorder.own_fields(document)

    def read(self, source: Source) -> StoredFile | None:
        if not _OPENING.match(source.data) or not request_response.may_hold_a_request(source.data):
            return None
        is_one_value = source.root.value is not None
        frames = None if is_one_value and not source.root.has() else json_stream.read_lines(source.data)
        if not frames or 2 * len(frames.problems) > len(frames.events) + 1:  # a text that quotes some JSON
            return None
        lines = list(Node(frames.value).items())
        reader = _find_reader(source, lines[:_MOST_TRIED])
        if is_one_value and not reader and layouts.find(source.root):  # it is a JSON file, and must stay one
            return None
        found = [layouts.find(line) or _find_in_a_string(line) for line in lines]
        if not reader and not any(layout and layout.is_proof for layout in found):
            return None

        exchanges: list[StoredExchange] = []
        places: dict[int, Location] = {}
        for index, (line, layout) in enumerate(zip(lines, found, strict=True)):
            if reader and (recorded := reader.read(source, line)):
                exchanges += recorded
                places[index] = reader.place
            elif layout and not reader:
                exchanges.append(_with_wrapper(entries.read(source, line, layout), line, layout))
            else:
                exchanges.append(entries.keep_as_data(line, _describe(source.data, frames, index)))
        container = JsonLines(reader.container if reader else request_response.CONTAINER)
        return StoredFile(container, exchanges, partial(_store, frames, places))


def _list_readers() -> Iterator[_Reader]:
    for container in containers.with_trees():
        yield _Reader(container, ())
        if container.entries_at is not None:
            yield _Reader(container, (*container.entries_at, 0))


def _find_reader(source: Source, lines: list[Node]) -> _Reader | None:
    """Return the named recorder that wrote some lines. It must find a body or URL that others would miss."""
    readers = list(_list_readers())
    for line in lines:
        layout = layouts.find(line)
        general = entries.read(source, line, layout) if layout else None
        for reader in readers:
            if any(_is_read_better(stored, general) for stored in reader.read(source, line)):
                return reader
    return None


def _is_read_better(stored: StoredExchange, general: StoredExchange | None) -> bool:
    if not isinstance(stored.response.value, dict | list):
        return False
    if general is None:
        return True
    if stored.request is None and general.request is not None:
        return False
    is_same = (stored.request, stored.response.value) == (general.request, general.response.value)
    return not is_same or stored.url not in (None, general.url)


def _find_in_a_string(line: Node) -> layouts.Layout | None:
    """Return the layout of an entry that a logger has put into its message, as text."""
    for field in line.items():
        if isinstance(field.value, str) and field.value.rstrip().endswith("}") and '{"' in field.value:
            inner = json_text.parse_or_keep(field.value[field.value.index("{") :])
            if layout := layouts.find(Node(inner, field.location)):
                return layout
    return None


def _with_wrapper(stored: StoredExchange, line: Node, layout: layouts.Layout) -> StoredExchange:
    """Add the rest of a line whose entry is in its message. A logger may keep a key in any of it."""
    if layout.top.location == line.location:
        return stored
    message = layout.top.location[-1]
    others = {key: value for key, value in line.value.items() if key != message} if line.has() else {}
    return with_own(stored, "logger", Node(others, line.location))


def _describe(data: bytes, frames: Frames, index: int) -> Problem:
    """Say why a line is no exchange. Only broken JSON is damage, since a log may have any other line."""
    number, value = data.count(b"\n", 0, frames.starts[index]) + 1, frames.events[index]
    text = value.strip() if isinstance(value, str) else ""
    is_finished = text.endswith("}") and data.endswith(b"\n")
    if text.startswith(("{", "[{")) and index == len(frames.events) - 1 and not is_finished:
        return Problem("cut-short", f"line {number}, the last, is cut short")
    if text.startswith(("{", "[{")) or text.endswith("}"):
        return Problem("unreadable-event", f"line {number} is broken JSON, so it is kept as text")
    return Problem("unknown-dialect", f"line {number} is no request with its response, so it is kept as data")


def _store(frames: Frames, places: dict[int, Location], patch: Patch) -> bytes:
    changes = {}
    for index, change in event_patches(patch).items():
        for key in places.get(index, ()):
            change = event_patches(change)[key]  # type: ignore[index]
        changes[index] = refine(frames.events[index], change)  # which reaches into a string that holds JSON
    return frames.write(changes)


CONTAINER = JsonLines(request_response.CONTAINER)
