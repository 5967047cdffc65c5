"""Go's httprr traces: for each exchange, a line with two byte counts, then the raw request and response."""

import re

from reccli.containers import raw_http
from reccli.containers.source import Source, StoredFile
from reccli.model import Problem
from reccli.wire import http
from reccli.wire.patches import Patch, children
from reccli.wire.splices import splice

_HEADING = re.compile(rb"httprr trace v1 *\r?\n")
_COUNTS = re.compile(rb"(\d{1,12}) (\d{1,12})\r?\n")
_COUNTS_BEFORE_A_REQUEST = re.compile(rb"\d{1,12} \d{1,12} *\r?\n(?=[A-Z]+ \S+ HTTP/)")


def read(source: Source) -> StoredFile | None:
    data = source.data
    heading = _HEADING.match(data)
    if not heading:
        return None
    # For each message, the span of its count and its own span.
    parts: list[tuple[tuple[int, int], tuple[int, int]]] = []
    position = heading.end()
    while data[position : position + 64].strip():
        counts = _COUNTS.match(data, position)
        if not counts or counts.end() + int(counts[1]) + int(counts[2]) > len(data):
            return _without_counts(source, heading.end())
        position = counts.end()
        for group in (1, 2):
            parts.append((counts.span(group), (position, position + int(counts[group]))))
            position += int(counts[group])
    messages = [http.read(data[start:end]) for _, (start, end) in parts]

    def store(patch: Patch) -> bytes:
        splices: list[tuple[int, int, bytes]] = []
        for index, change in children(patch):
            (count_start, count_end), (start, end) = parts[index]
            new = http.write(data[start:end], messages[index], change)
            splices += [(count_start, count_end, b"%d" % len(new)), (start, end, new)]
        return splice(data, splices)

    return StoredFile("httprr", list(raw_http.captures(source, messages)), store)


def _without_counts(source: Source, start: int) -> StoredFile:
    """The file was cut short, or its line ends were converted. The messages can still be told apart."""
    data = _COUNTS_BEFORE_A_REQUEST.sub(b"", source.data[start:])
    problem = Problem("bad-framing", "the httprr byte counts do not fit the file, so httprr itself cannot read it")
    captures = raw_http.captures(source, http.read_all(data))
    warned = [capture._replace(problems=[problem, *capture.problems]) for capture in captures]
    return StoredFile("httprr", warned, source.store, read_only="a trace with wrong byte counts")
