"""Go's httprr traces: for each exchange, a line with two byte counts, then the raw request and response."""

import re
from functools import partial
from typing import NamedTuple

from reccli.containers import raw_http
from reccli.containers.common.source import Source
from reccli.containers.protocol import Container, StoredFile
from reccli.model import Problem
from reccli.wire import http
from reccli.wire.patches import REMOVE, Patch, children
from reccli.wire.splices import splice

_HEADING = re.compile(rb"httprr trace v1 *\r?\n")
_COUNTS = re.compile(rb"(\d{1,12})( )(\d{1,12})(\r?\n)")
_COUNTS_BEFORE_A_REQUEST = re.compile(rb"\d{1,12} \d{1,12} *\r?\n(?=[A-Z]+ \S+ HTTP/)")


class _Counted(NamedTuple):
    """An HTTP message, with the offsets of the message and of its byte count."""

    message: http.Message
    start: int
    end: int
    count_start: int
    count_end: int
    gap_end: int  # of the space or line break after the count


class Httprr(Container):
    name = "httprr"
    text_marks = (rb"\Ahttprr trace",)
    replay_matches = frozenset(("url", "headers", "body"))

    def read(self, source: Source) -> StoredFile | None:
        data = source.data
        heading = _HEADING.match(data)
        if not heading:
            return None
        found: list[_Counted] = []
        position = heading.end()
        while data[position : position + 64].strip():
            counts = _COUNTS.match(data, position)
            if not counts or counts.end() + int(counts[1]) + int(counts[3]) > len(data):
                return self._without_counts(source, heading.end())
            position = counts.end()
            for group in (1, 3):
                start, position = position, position + int(counts[group])
                message = http.read(data[start:position])
                found.append(_Counted(message, start, position, *counts.span(group), counts.end(group + 1)))
        exchanges = raw_http.exchanges(source, [each.message for each in found])
        return StoredFile(self, exchanges, partial(_store, data, found))

    def _without_counts(self, source: Source, start: int) -> StoredFile:
        """Read a trace whose byte counts are wrong, because it was cut short or its line ends were converted."""
        data = _COUNTS_BEFORE_A_REQUEST.sub(b"", source.data[start:])
        problem = Problem("bad-framing", "the httprr byte counts do not fit the file, so httprr itself cannot read it")
        exchanges = raw_http.exchanges(source, http.read_all(data))
        return StoredFile(self, exchanges, source.store, read_only="a trace with wrong byte counts").warned(problem)


def _store(data: bytes, found: list[_Counted], patch: Patch) -> bytes:
    splices: list[tuple[int, int, bytes]] = []
    for index, change in children(patch):
        old = found[index]
        if change is REMOVE:
            splices += [(old.count_start, old.gap_end, b""), (old.start, old.end, b"")]
        else:
            new = http.write(data[old.start : old.end], old.message, change)
            splices += [(old.count_start, old.count_end, b"%d" % len(new)), (old.start, old.end, new)]
    return splice(data, splices)


CONTAINER = Httprr()
