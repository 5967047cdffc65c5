"""Reads and writes HTTP messages in captures, which may be cut short, de-chunked, or saved again with stale lengths."""

import re
from typing import Any, NamedTuple

from reccli.errors import Damaged, Refused
from reccli.model import Json, Problem
from reccli.wire import chunked
from reccli.wire.patches import REMOVE, Patch, Put, apply
from reccli.wire.splices import splice

START_LINE = re.compile(
    rb"(?:HTTP/\d(?:\.\d)? (?P<status>\d{3})(?: (?P<reason>[^\r\n\"]{0,80}))?"
    rb"|(?P<method>GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|CONNECT) (?P<url>\S{1,8192}) HTTP/\d(?:\.\d)?)"
    rb"[ \t]*(?P<newline>\r?\n|\Z)"
)
_HEADER = re.compile(rb"(:?[\w!#$%&'*+.^`|~-]+):[ \t]*((?:[^\r\n]|\r?\n[ \t]+(?=\S))*)(?:\r?\n|\Z)")
_BLANK = re.compile(rb"[ \t]*\r?\n")
_SPACE = re.compile(rb"\s*")


class Message(NamedTuple):
    line: re.Match[bytes]
    headers: list[re.Match[bytes]]
    body: bytes
    body_start: int
    end: int
    chunking: chunked.Chunked | None
    problem: Problem | None

    @property
    def status(self) -> int | None:
        if self.line["status"]:
            return int(self.line["status"])
        return None

    def as_tree(self) -> Json:
        return {
            "method": _text(self.line["method"]),
            "url": _text(self.line["url"]),
            "status": self.status,
            "headers": [{"name": _text(header[1]), "value": _text(header[2])} for header in self.headers],
            "body": self.body,
        }


def _text(data: bytes | None) -> str | None:
    if data is None:
        return None
    return data.decode("utf-8", "surrogateescape")


def skip_space(data: bytes, position: int) -> int:
    space = _SPACE.match(data, position)
    if space:
        return space.end()
    return position


def read_all(data: bytes) -> list[Message]:
    messages, position = [], skip_space(data, 0)
    while position < len(data):
        messages.append(read(data, position))
        position = skip_space(data, messages[-1].end)
    return messages


def read(data: bytes, start: int = 0) -> Message:
    line = START_LINE.match(data, start)
    if not line:
        raise Damaged("broken HTTP: expected a request or status line", line=data.count(b"\n", 0, start) + 1)
    headers, position = [], line.end()
    while not data.startswith((b"data:", b"event:"), position) and (header := _HEADER.match(data, position)):
        headers.append(header)
        position = header.end()
    blank = _BLANK.match(data, position)
    if blank:
        position = blank.end()
    body = _read_body(data, position, {header[1].lower(): header[2] for header in headers})
    return Message(line, headers, body.data, position, body.end, body.chunking, body.problem)


class _Body(NamedTuple):
    data: bytes
    end: int
    chunking: chunked.Chunked | None = None
    problem: Problem | None = None


def _read_body(data: bytes, start: int, headers: dict[bytes, bytes]) -> _Body:
    length = headers.get(b"content-length", b"").strip()
    if length.isdigit() and len(length) < 12 and _ends_message(data, end := start + int(length)):
        return _Body(data[start:end], end)

    unfinished = Problem("cut-short", "the body stops before its last HTTP chunk")
    is_chunked = b"chunked" in headers.get(b"transfer-encoding", b"").lower() and chunked.starts_at(data, start)
    if is_chunked and (chunking := chunked.read(data, start, len(data))) and _ends_message(data, chunking.end):
        return _Body(chunking.body, chunking.end, chunking, None if chunking.finished else unfinished)

    following = START_LINE.search(data, start)
    end = following.start() if following else len(data)
    if not is_chunked:
        return _Body(data[start:end], end)
    if following and (chunking := chunked.read(data, start, end)) and not chunking.finished:
        return _Body(chunking.body, end, chunking, unfinished)
    body = chunked.without_sizes(data[start:end])
    problem = Problem("bad-framing", "the HTTP chunk sizes are wrong, so the size lines were dropped")
    return _Body(body, end, chunked.Chunked(body, end, None, True), problem)


def _ends_message(data: bytes, position: int) -> bool:
    if position > len(data):
        return False
    position = skip_space(data, position)
    return position == len(data) or bool(START_LINE.match(data, position))


def splices(data: bytes, message: Message, patch: Patch) -> list[tuple[int, int, bytes]]:
    """Return the splices in the data that a patch of `message.as_tree()` makes."""
    if not isinstance(patch, dict):
        raise Refused("an HTTP message cannot be replaced or removed whole")
    found = []
    for key, change in patch.items():
        if key == "headers":
            found += _header_splices(message, change)
        elif key == "body":
            body = apply(None, change) or b""
            if message.chunking:
                body = chunked.write(data, message.body_start, message.end, message.chunking.chunks, body)
            found.append((message.body_start, message.end, body))
        elif isinstance(change, Put) and message.line[key]:
            found.append((*message.line.span(key), _line_bytes(change.value)))
        else:
            raise Refused(f"the {key} of an HTTP message cannot be added or removed")
    return found


def _header_splices(message: Message, patch: Patch) -> list[tuple[int, int, bytes]]:
    newline = message.line["newline"]

    def lines(pairs: list[Any]) -> bytes:
        return b"".join(_line_bytes(f"{pair['name']}: {pair['value']}") + newline for pair in pairs)

    if message.headers:
        end = message.headers[-1].end()
    else:
        end = message.line.end()
    if not isinstance(patch, dict):
        return [(message.line.end(), end, lines(apply(None, patch) or []))]
    found = []
    for index, change in patch.items():
        if index >= len(message.headers):
            found.append((end, end, lines([apply(None, change)])))
        elif change is REMOVE:
            found.append((*message.headers[index].span(), b""))
        else:
            found.append((*message.headers[index].span(2), _line_bytes(apply({}, change)["value"])))
    return found


def _line_bytes(value: Json) -> bytes:
    text = str(value)
    if "\n" in text or "\r" in text:
        raise Refused("a line break cannot go into an HTTP header or start line")
    return text.encode("utf-8", "surrogateescape")


def write(data: bytes, message: Message, patch: Patch) -> bytes:
    return splice(data, splices(data, message, patch))
