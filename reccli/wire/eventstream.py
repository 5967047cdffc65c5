"""AWS event streams: binary frames with a length and two checksums.

An event takes the form that boto3 gives it, `{name: payload}`. A `chunk`, which carries another API's event in base64,
becomes that event, as JSON or else as text.
"""

import base64
import struct
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple
from zlib import crc32

from reccli.errors import Damaged, Refused
from reccli.model import Json, Problem
from reccli.wire import json_text
from reccli.wire.frames import Frames, event_patches, rewrite_event, unreadable
from reccli.wire.json_patch import patch_bytes
from reccli.wire.patches import REMOVE, Patch, Put, lookup
from reccli.wire.splices import splice

_PRELUDE = struct.Struct(">III")  # frame length, header length, checksum of those two
_VALUE_SIZES = {0: 0, 1: 0, 2: 1, 3: 2, 4: 4, 5: 8, 8: 8, 9: 16}  # by header type; 6 and 7 state their own size
_STRING = b"\x07"  # the type of a header


class _Frame(NamedTuple):
    start: int
    end: int
    headers: bytes
    payload: bytes
    name: str
    event: Json
    is_failure: bool
    inner: bytes | None = None  # what a `chunk` carries


def matches(data: bytes, start: int = 0) -> bool:
    if len(data) < start + _PRELUDE.size:
        return False
    length, header_length, checksum = _PRELUDE.unpack_from(data, start)
    return bool(length >= header_length + 16 and checksum == crc32(data[start : start + 8]))


def read(data: bytes) -> Frames | None:
    if not matches(data):
        return None
    frames: list[_Frame] = []
    problems: list[Problem] = []
    start = 0
    while start < len(data):
        if not matches(data, start) or (end := start + _PRELUDE.unpack_from(data, start)[0]) > len(data):
            problems.append(unreadable(f"the body from byte {start} on", "a frame is cut short or damaged"))
            break
        try:
            frames.append(_read_frame(data, start, end))
        except Damaged as error:
            problems.append(unreadable(f"the frame at byte {start}", error.cause))
        except (ValueError, IndexError):
            problems.append(unreadable(f"the frame at byte {start}", "it is malformed"))
        start = end
    events = [frame.event for frame in frames]
    failures = {number for number, frame in enumerate(frames) if frame.is_failure}
    return Frames("aws-event-stream", events, partial(_write, data, frames), True, problems, (), failures)


def _read_frame(data: bytes, start: int, end: int) -> _Frame:
    if crc32(data[start : end - 4]) != int.from_bytes(data[end - 4 : end]):
        raise Damaged("its checksum is wrong")
    payload_start = start + _PRELUDE.size + _PRELUDE.unpack_from(data, start)[1]
    raw_headers, payload = data[start + _PRELUDE.size : payload_start], data[payload_start : end - 4]
    headers = _read_headers(raw_headers)
    name = headers.get(":event-type") or headers.get(":exception-type") or headers.get(":error-code", "")
    is_failure = headers.get(":message-type", "event") != "event"
    value = {"message": headers.get(":error-message")}
    if payload:
        value = json_text.parse(payload)

    carried = lookup(value, "bytes")
    if name != "chunk" or not isinstance(carried, str):
        return _Frame(start, end, raw_headers, payload, name, {name: value}, is_failure)
    inner = base64.b64decode(carried)
    event: Json = inner.decode("utf-8", "surrogateescape")
    if inner.lstrip().startswith(b"{"):
        event = json_text.parse_or_keep(event)
    return _Frame(start, end, raw_headers, payload, name, event, is_failure, inner)


def _read_headers(data: bytes) -> dict[str, str]:
    headers, position = {}, 0
    while position < len(data):
        name_end = position + 1 + data[position]
        name, size, position = data[position + 1 : name_end], _VALUE_SIZES.get(data[name_end]), name_end + 1
        if size is None:
            size, position = int.from_bytes(data[position : position + 2]), position + 2
        headers[name.decode()] = data[position : position + size].decode("utf-8", "replace")
        position += size
    return headers


def build_frame(headers: bytes, payload: bytes) -> bytes:
    lengths = struct.pack(">II", len(headers) + len(payload) + 16, len(headers))
    frame = lengths + crc32(lengths).to_bytes(4) + headers + payload
    return frame + crc32(frame).to_bytes(4)


def build_event(name: str, payload: bytes) -> bytes:
    """Return a new frame, with the headers that AWS gives an event or an exception."""
    kind = "exception" if name.endswith("Exception") else "event"
    headers = b""
    for key, value in {f":{kind}-type": name, ":content-type": "application/json", ":message-type": kind}.items():
        text = value.encode()
        headers += bytes([len(key)]) + key.encode() + _STRING + len(text).to_bytes(2) + text
    return build_frame(headers, payload)


def split(data: bytes) -> Iterator[bytes]:
    """Yield the bytes of each frame, and then whatever follows the last whole one."""
    start = 0
    while matches(data, start):
        end = start + _PRELUDE.unpack_from(data, start)[0]
        yield data[start:end]
        start = end
    if start < len(data):
        yield data[start:]


def _write(data: bytes, frames: list[_Frame], patch: Patch) -> bytes:
    splices = []
    for index, change in event_patches(patch).items():
        frame = frames[index]
        splices.append((frame.start, frame.end, _rewrite(frame, change)))
    return splice(data, splices)


def _rewrite(frame: _Frame, patch: Patch) -> bytes:
    if patch is REMOVE:
        return b""
    if frame.inner is not None:
        inner = rewrite_event(frame.inner, patch, is_text=isinstance(frame.event, str))
        patch = {"bytes": Put(base64.b64encode(inner).decode())}
    elif frame.payload and isinstance(patch, dict) and list(patch) == [frame.name] and patch[frame.name] is not REMOVE:
        patch = patch[frame.name]
    else:
        raise Refused(f"the name of the {frame.name} event is part of its frame", "Change what is inside the event.")
    return build_frame(frame.headers, patch_bytes(frame.payload, patch))
