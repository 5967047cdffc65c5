"""Parses a body from its bytes: it peels off any packing, then tries each framing in turn."""

import re
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from reccli.errors import Damaged, Refused
from reccli.model import Problem
from reccli.wire import eventstream, json_stream, json_text, packing, sse
from reccli.wire.frames import Frames
from reccli.wire.json_patch import patch_bytes
from reccli.wire.patches import Patch, Put, apply

STARTS_AS_JSON = re.compile(rb'\s*+(?:\{\s*(?:["}]|$)|\[\s*[{\["\]])')


class Body(NamedTuple):
    stored: bytes
    layers: list[packing.Layer]
    frames: Frames

    def repack(self, patch: Patch) -> tuple[bytes, dict[int, int]]:
        """Return the stored bytes after a patch, and a map from the body's old length to its new one at each layer."""
        lengths = {}
        data = patch.data if isinstance(patch, Put) and patch.data is not None else self.frames.write(patch)
        for layer in reversed(self.layers):
            if not layer.whole:
                raise Refused(f"the {layer.name} body is damaged, so it cannot be repacked", "Record it again.")
            lengths[len(layer.inner)] = len(data)
            data = layer.repack(data)
        return data, lengths | {len(self.stored): len(data)}


def read(stored: bytes, budget: packing.UnpackBudget) -> Body:
    layers = packing.peel(stored, budget)
    data = layers[-1].inner if layers else stored
    frames = _json(data) or sse.read(data) or eventstream.read(data) or json_stream.read(data) or _text(data)
    for layer in layers:
        if not layer.whole:
            problem = Problem("cut-short", f"the {layer.name} data is cut short or damaged")
            frames = frames._replace(problems=[problem, *frames.problems])
            break
    return Body(stored, layers, frames._replace(data=data, packing=[layer.name for layer in layers], packed=stored))


def split_stream(data: bytes) -> Iterable[bytes]:
    """Cut a stream's bytes after each of its events."""
    if eventstream.matches(data):
        return eventstream.split(data)
    if sse.matches(data):
        return filter(None, re.split(rb"(?:(?<=\n\n)|(?<=\r\n\r\n))(?![\r\n])", data))
    return filter(None, re.split(rb"(?<=\n)(?=[\[,]?\{)", data))  # one a line, or an array that is sent piecemeal


def _json(data: bytes) -> Frames | None:
    if not STARTS_AS_JSON.match(data) and not data.startswith(b"["):
        return None
    try:
        return Frames("json", json_text.parse(data), partial(_write_json, data))
    except Damaged:
        return None


def _write_json(data: bytes, patch: Patch) -> bytes:
    if isinstance(patch, dict):
        return patch_bytes(data, patch)
    return _write_whole(patch)


def _write_whole(patch: Patch) -> bytes:
    value = apply(None, patch)
    if value is None:
        return b""
    if isinstance(value, str):
        return value.encode("utf-8", "surrogateescape")
    return json_text.readable(value).encode()


def _text(data: bytes) -> Frames:
    problems = []
    if STARTS_AS_JSON.match(data):
        try:
            json_text.parse(data)
        except Damaged as error:
            problems.append(Problem("unreadable-event", f"line {error.line or 1} of the body: {error.cause}"))
    framing = "binary"
    if packing.is_text(data):
        framing = "text"
    return Frames(framing, data.decode("utf-8", "surrogateescape") or None, _write_whole, problems=problems)
