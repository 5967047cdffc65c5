"""Decodes a body and writes it back, whether a recorder stores it as text, as bytes, or as part of the file's tree."""

import base64
import json
from collections.abc import Callable, Iterable
from typing import NamedTuple

from reccli.containers.common.source import Source
from reccli.containers.protocol import ATTACHED
from reccli.errors import Damaged, Refused
from reccli.model import Json, Problem
from reccli.wire import body, json_text, packing
from reccli.wire.frames import DONE, Frames
from reccli.wire.json_patch import refine
from reccli.wire.nodes import Node
from reccli.wire.packing import UnpackBudget
from reccli.wire.patches import REMOVE, Edit, Patch, Put, apply
from reccli.wire.splices import differences, recut

BASE64_KEYS = ("b64", "base64")  # under which home-made recorders keep bytes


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
            return node.write(refine(node.value, Put(as_stored(new)))), lengths
        except UnicodeDecodeError:
            raise Refused("the body is stored as text, and the new one is not text") from None

    return StoredBody(decoded.frames, write)


def structured(node: Node) -> StoredBody:
    """Return a body that is stored as part of the file's tree.

    The recorder serialises such a body on replay, so its length is tried in each usual spelling of JSON.
    """

    def write(patch: Patch) -> tuple[Iterable[Edit], dict[int, int]]:
        lengths = dict(zip(_lengths(node.value), _lengths(apply(node.value, patch)), strict=True))
        return node.write(Put(None) if patch is REMOVE else patch), lengths

    if isinstance(node.value, list) and node.value[-1:] == [DONE]:
        return StoredBody(Frames("json", node.value, is_stream=True, stops=[len(node.value)]), write)
    return StoredBody(Frames("json", node.value), write)


def _lengths(value: Json) -> list[int]:
    lengths = []
    for separators in ((",", ":"), (", ", ": ")):
        for escaped in (False, True):
            lengths.append(len(_encode(json.dumps(value, separators=separators, ensure_ascii=escaped, default=repr))))
    return lengths


def encoded(
    node: Node, budget: UnpackBudget, decode: Callable[[Json], bytes], encode: Callable[[bytes], Json]
) -> StoredBody:
    """Return a body that is stored in an encoding which the recorder declares, such as hex."""
    try:
        return _packed(node, decode(node.value), encode, budget)
    except (ValueError, TypeError, AttributeError):
        raise Damaged("a body is not stored as its recorder says it is", "Record it again.") from None


def in_base64(node: Node, budget: UnpackBudget, prefix: str = "") -> StoredBody:
    def decode(text: str) -> bytes:
        return base64.b64decode(text.removeprefix(prefix))

    def encode(data: bytes) -> str:
        old: str = node.value.removeprefix(prefix)
        return prefix + packing.wrapped_base64(data, old.encode()).decode() + old[len(old.rstrip()) :]

    return encoded(node, budget, decode, encode)


def in_pieces(node: Node, budget: UnpackBudget, gap: str = "") -> StoredBody:
    """Return a body that is stored as a list of texts or of bytes. The recorder sends a `gap` after each text."""

    def decode(pieces: list[str | bytes]) -> bytes:
        return b"".join(piece if isinstance(piece, bytes) else _encode(piece + gap) for piece in pieces)

    def encode(data: bytes) -> list[str] | list[bytes]:
        if any(isinstance(piece, bytes) for piece in node.value):
            old = [decode([piece]).decode("latin-1") for piece in node.value]
            return [piece.encode("latin-1") for piece in _cut_like(old, data.decode("latin-1"))]
        text = data.decode("utf-8", "surrogatepass")
        if gap:
            return text.removesuffix(gap).split(gap)
        return _cut_like(node.value, text)

    return encoded(node, budget, decode, encode)


def in_base64_pieces(node: Node, budget: UnpackBudget) -> StoredBody:
    """Return a body that is stored as a list of objects, each with a piece in base64 and perhaps as text too."""
    keys = [str(piece.first(*BASE64_KEYS).location[-1]) for piece in node.items()]

    def old_pieces() -> list[bytes]:
        return [base64.b64decode(piece[key]) for piece, key in zip(node.value, keys, strict=True)]

    def encode(data: bytes) -> list[Json]:
        old = old_pieces()
        new = _cut_like([piece.decode("latin-1") for piece in old], data.decode("latin-1"))
        return list(map(_with_new_piece, node.value, keys, old, (piece.encode("latin-1") for piece in new)))

    return encoded(node, budget, lambda _: b"".join(old_pieces()), encode)


def _with_new_piece(stored: dict[str, Json], key: str, old: bytes, new: bytes) -> dict[str, Json]:
    if new == old:
        return stored
    as_text = {
        name: new.decode("utf-8", "replace") for name in stored if stored[name] == old.decode("utf-8", "replace")
    }
    return stored | as_text | {key: base64.b64encode(new).decode()}


def _cut_like(old: list[str], text: str) -> list[str]:
    return recut(old or [""], differences("".join(old), text))


def attached(source: Source, name: str, rename: Callable[[bytes], tuple[str, list[Edit]]] | None = None) -> StoredBody:
    """Return a body that is stored in a file of its own.

    Given new content, `rename` returns the file's new name and the edits that record that name.
    """
    data = source.attach(name)
    if data is None:
        problem = Problem("unreadable-event", f"its body is in {name}, which is missing or out of reach")
        return StoredBody(Frames("text", None, problems=[problem]), _unreachable)
    decoded = body.read(data, source.budget)

    def write(patch: Patch) -> tuple[Iterable[Edit], dict[int, int]]:
        new, lengths = decoded.repack(patch)
        new_name, edits = rename(new) if rename else (name, [])
        return [((ATTACHED, new_name), Put(new)), *edits], lengths

    return StoredBody(decoded.frames, write)


def _unreachable(_: Patch) -> tuple[Iterable[Edit], dict[int, int]]:
    raise Refused("the file that holds its body cannot be read")
