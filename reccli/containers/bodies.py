"""A body decoded, however a recorder stores it: as text, as bytes, or as structure in the file's own tree."""

import json
from collections.abc import Callable, Iterable
from typing import NamedTuple

from reccli.errors import Refused
from reccli.model import Json
from reccli.wire import body, json_text
from reccli.wire.frames import Frames
from reccli.wire.nodes import Node
from reccli.wire.packing import UnpackBudget
from reccli.wire.patches import REMOVE, Edit, Patch, Put, apply


class StoredBody(NamedTuple):
    frames: Frames
    write: Callable[[Patch], tuple[Iterable[Edit], dict[int, int]]]  # the edits, and old lengths to new


def stored(node: Node, budget: UnpackBudget) -> StoredBody:
    value = node.value
    if isinstance(value, list) and value and all(isinstance(piece, str) for piece in value):
        packed = _packed(node, json_text.dump(value), json_text.parse, budget)  # pieces in base64 or hex, perhaps
        if packed.frames.value == value:
            return structured(node)
        return packed
    if isinstance(value, bytes):
        return _packed(node, value, bytes, budget)
    if isinstance(value, str) or value is None:
        return _packed(node, _encode(value or ""), lambda data: data.decode("utf-8", "surrogatepass"), budget)
    return structured(node)


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def _packed(node: Node, data: bytes, as_stored: Callable[[bytes], Json], budget: UnpackBudget) -> StoredBody:
    decoded = body.read(data, budget)

    def write(patch: Patch) -> tuple[Iterable[Edit], dict[int, int]]:
        new, lengths = decoded.repack(patch)
        try:
            return node.write(Put(as_stored(new))), lengths
        except UnicodeDecodeError:
            raise Refused("the body is stored as text, and the new one is not text") from None

    return StoredBody(decoded.frames, write)


def structured(node: Node) -> StoredBody:
    """The recorder serialises such a body on replay, so its length is that of one usual spelling or another."""

    def write(patch: Patch) -> tuple[Iterable[Edit], dict[int, int]]:
        lengths = dict(zip(_lengths(node.value), _lengths(apply(node.value, patch)), strict=True))
        return node.write(Put(None) if patch is REMOVE else patch), lengths

    return StoredBody(Frames("json", node.value), write)


def _lengths(value: Json) -> list[int]:
    lengths = []
    for separators in ((",", ":"), (", ", ": ")):
        for escaped in (False, True):
            lengths.append(len(_encode(json.dumps(value, separators=separators, ensure_ascii=escaped, default=repr))))
    return lengths
