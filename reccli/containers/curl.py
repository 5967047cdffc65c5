"""Transcripts of curl, with `-v` or its progress meter on. curl's own notes can land anywhere, even inside an event."""

import re

from reccli.containers import bare, raw_http
from reccli.containers.common.source import Source
from reccli.containers.protocol import Container, StoredFile

_START = re.compile(rb"\s*+(?:% Total +% Received|Note: |\* +\S|> [A-Z]+ \S+ HTTP/|< HTTP/)")
_VERBOSE = re.compile(rb"^< HTTP/", re.MULTILINE)
_METER_HEADING = re.compile(rb" *% Total +% Received[^\n]*\n[^\n]*Dload[^\n]*\n")
_SIZE, _TIME = rb" +[\d.]+[kMGT]?", rb" +[-\d:]{5,8}"
_METER = rb"(?:\r?\n|\r) *\d{1,3}(?:%s){7}(?:(?:%s){3}| {20,})%s" % (_SIZE, _TIME, rb"[ \d.kMGT]{6}")
_NOTES = re.compile(
    rb"[{}] \[\d+ bytes data\]\r?\n"
    rb"|\* (?:Connection #\d+ to host \S+ left intact|Closing connection[ #\d]*|shutting down connection #\d+)\r?\n"
    rb"|\* (?:TLSv[\d.]+ \((?:IN|OUT)\)|Leftovers after chunking)[^\r\n]*\r?\n"
    rb"|^(?:\* |Note: |curl: \(\d+\))[^\n]*\n",
    re.MULTILINE,
)
_DIRECTION = re.compile(rb"^[<>](?: |(?=\r?$))|(?<=[}\]])> (?=[A-Z]+ \S+ HTTP/)", re.MULTILINE)


class Curl(Container):
    name = "curl"
    text_marks = (rb"\n< HTTP/\d",)

    def read(self, source: Source) -> StoredFile | None:
        data = source.data
        if not _START.match(data):
            return None
        metered = _METER_HEADING.search(data, 0, 400)
        if metered:
            data = _without_meter(data[: metered.start()] + data[metered.end() :])
        elif not _VERBOSE.search(data):
            return None
        cleaned = Source(_DIRECTION.sub(b"", _NOTES.sub(b"", data)), source.budget)
        stored = raw_http.CONTAINER.read(cleaned) or bare.CONTAINER.read(cleaned)
        return stored and stored._replace(container=self, read_only="a curl transcript")


def _without_meter(data: bytes) -> bytes:
    *before, rest = re.split(_METER, data)
    return b"".join(before) + re.sub(rb"\A\r?\n", b"", rest)  # the meter ends its last line


CONTAINER = Curl()
