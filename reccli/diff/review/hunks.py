"""Cuts a changed text into the pieces that a reviewer reads: fields of the JSON in it, and hunks of its other lines.

Prompts repeat most of their text from turn to turn and from test to test, so the same piece often recurs.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reccli.diff.review import change_kinds
from reccli.diff.review.change_kinds import Hunk
from reccli.meaning import differences, word_changes
from reccli.meaning.differences import Difference
from reccli.model import Json, Location
from reccli.wire import json_text
from reccli.wire.patches import identical
from reccli.wire.splices import changed_ranges, splice

_CONTEXT = 2  # lines
_FENCED = re.compile(r"(?<=^```json\n)[\[{](?:.|\n(?!```))*(?=\n```)", re.MULTILINE)
_LEFT_OUT = "(JSON)"


class EmbeddedJson(NamedTuple):
    value: Json
    start: int
    end: int


def cut(change: Difference) -> Iterator[Difference]:
    """Yield the pieces of a change. One that is no text, or has no smaller piece, is yielded as it is."""
    if not change_kinds.is_text(change):
        yield change
        return
    pairs = list(zip(find_json(change.a), find_json(change.b), strict=False))
    fields: list[Difference] = []
    for number, (a, b) in enumerate(pairs):
        steps = ("json", number) if len(pairs) > 1 else ("json",)
        fields += _in_json((*change.location, *steps), a.value, b.value)
    if not fields:  # the JSON may still be laid out differently, which only the text shows
        yield from _hunks(change)
        return
    prose_a = splice(change.a, [(a.start, a.end, _LEFT_OUT) for a, _ in pairs])
    prose_b = splice(change.b, [(b.start, b.end, _LEFT_OUT) for _, b in pairs])
    yield from _hunks(Difference(change.location, prose_a, prose_b))
    yield from fields


def find_json(text: str) -> list[EmbeddedJson]:
    """Return the JSON object or list that a text is, or else those in its fenced blocks."""
    if isinstance(whole := json_text.parse_or_keep(text), dict | list):
        return [EmbeddedJson(whole, 0, len(text))]
    found = []
    for block in _FENCED.finditer(text):
        if isinstance(value := json_text.parse_or_keep(block[0]), dict | list):
            found.append(EmbeddedJson(value, *block.span()))
    return found


def _in_json(location: Location, a: Json, b: Json) -> Iterator[Difference]:
    if identical(a, b):
        return
    if isinstance(a, list) and isinstance(b, list):
        yield from differences.align(location, a, b, _in_json)
    elif isinstance(a, dict) and isinstance(b, dict):
        for key in a | b:
            if key not in b:
                yield differences.removed((*location, key), a[key])
            elif key not in a:
                yield differences.added((*location, key), b[key])
            else:
                yield from _in_json((*location, key), a[key], b[key])
    else:
        yield from cut(Difference(location, a, b))


def _hunks(change: Difference) -> Iterator[Difference]:
    if change.a == change.b:
        return
    if not word_changes.are_related(word_changes.stretches(change.a, change.b)):
        yield change
        return
    old, new = change.a.split("\n"), change.b.split("\n")
    for start, end, other_start, other_end in _joined(changed_ranges(old, new)):
        before = old[max(0, start - _CONTEXT) : start]
        after = old[end : end + _CONTEXT]
        head = "… " if start > _CONTEXT else ""
        tail = " …" if end + _CONTEXT < len(old) else ""
        a = "\n".join([*before, *old[start:end], *after])
        b = "\n".join([*before, *new[other_start:other_end], *after])
        yield Hunk(change.location, head + a + tail, head + b + tail)


def _joined(ranges: list[tuple[int, int, int, int]]) -> list[tuple[int, int, int, int]]:
    """Join changes whose lines of context would overlap."""
    joined = ranges[:1]
    for start, end, other_start, other_end in ranges[1:]:
        last = joined[-1]
        if start - last[1] < 2 * _CONTEXT:
            joined[-1] = (last[0], end, last[2], other_end)
        else:
            joined.append((start, end, other_start, other_end))
    return joined
