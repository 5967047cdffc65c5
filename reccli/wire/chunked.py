"""Reads and writes HTTP's chunked transfer coding, even if an editor or git has changed its line ends."""

import re
from typing import NamedTuple

from reccli.errors import Refused
from reccli.wire.splices import differences, recut, splice

_SIZE = re.compile(rb"([0-9a-fA-F]{1,8})[ \t]*(?:;[^\r\n]*)?(\r?\n|\Z)")
_LINE_END = re.compile(rb"\r?\n|\r?\Z")
_TRAILERS = re.compile(rb"(?:[\w-]+:[^\r\n]*\r?\n)*(?:\r?\n)?")
_SIZE_LINE = re.compile(rb"(?:\A|\r?\n)[0-9a-fA-F]{1,8}[ \t]*(?:\r?\n|\Z)")


class Chunk(NamedTuple):
    size_start: int
    size_end: int
    start: int
    end: int


class Chunked(NamedTuple):
    body: bytes
    end: int
    chunks: list[Chunk] | None  # None if the sizes are not the chunks' true lengths
    finished: bool


def starts_at(data: bytes, position: int) -> bool:
    return bool(_SIZE.match(data, position))


def read(data: bytes, position: int, stop: int) -> Chunked | None:
    """Read the chunks from `position` up to at most `stop`. Return None if their sizes are wrong."""
    return _read(data, position, stop, widened=False) or _read(data, position, stop, widened=True)


def _read(data: bytes, position: int, stop: int, *, widened: bool) -> Chunked | None:
    chunks, finished = [], False
    while position < stop and not finished:
        line = _SIZE.match(data, position, stop)
        if not line:
            return None
        size, start = int(line[1], 16), line.end()
        if widened:
            end = _widened_end(data, start, size, stop)
        else:
            end = start + size
        finished = size == 0 and bool(line[2])
        after = (_TRAILERS if finished else _LINE_END).match(data, min(end, stop), stop)
        if not after or (end > stop and _SIZE_LINE.search(data, start, stop)):
            return None
        if size:
            chunks.append(Chunk(*line.span(1), start, min(end, stop)))
        position = after.end()
    body = b"".join(data[chunk.start : chunk.end] for chunk in chunks)
    return Chunked(body, position, None if widened else chunks, finished)


def _widened_end(data: bytes, start: int, size: int, stop: int) -> int:
    """Return the offset at which a chunk ends if each of its line feeds has become CRLF."""
    end = start + size
    while (longer := start + size + data.count(b"\r\n", start, min(end + 1, stop))) > end:
        end = longer
    return end


def without_sizes(data: bytes) -> bytes:
    """Drop every line that looks like a chunk's size. This is the last resort when the sizes are wrong."""
    return _SIZE_LINE.sub(b"", data)


def write(data: bytes, offset: int, end: int, chunks: list[Chunk] | None, body: bytes) -> bytes:
    """Return the chunked bytes from `offset` to `end` with a new body, cut at the same places."""
    if not chunks:
        raise Refused("its chunk sizes do not match its chunks", "Restore its original line ends, or record it again.")
    old = [data[chunk.start : chunk.end].decode("latin-1") for chunk in chunks]
    splices = []
    for chunk, before, after in zip(
        chunks, old, recut(old, differences("".join(old), body.decode("latin-1"))), strict=True
    ):
        if not after:  # an empty chunk would end the body
            line_end = _LINE_END.match(data, chunk.end)
            splices.append((chunk.size_start, line_end.end() if line_end else chunk.end, b""))
        elif after != before:
            size = _size_like(data[chunk.size_start : chunk.size_end], len(after))
            splices += [(chunk.size_start, chunk.size_end, size), (chunk.start, chunk.end, after.encode("latin-1"))]
    return splice(data[offset:end], [(start - offset, stop - offset, new) for start, stop, new in splices])


def _size_like(old: bytes, size: int) -> bytes:
    digits = b"%x" % size
    if old.isupper():
        digits = digits.upper()
    if old.startswith(b"0"):
        digits = digits.zfill(len(old))
    return digits
