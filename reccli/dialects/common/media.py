"""Replaces binary data by its size and checksum, so that it is never printed but a change in it still shows."""

import binascii
import re
from collections.abc import Iterable
from zlib import crc32

from reccli.model import Json

DESCRIPTION = re.compile(r"\d[\d,]* bytes of [\w.+/ -]+, crc [0-9a-f]{8}")  # as `describe` words it

_DATA_URL = r"data:([\w.+/-]*)[^,\s]{0,80};base64,([A-Za-z0-9+/=]{16,})"
_SHORTEST_BASE64 = 200
_BASE64 = rf"(?<![A-Za-z0-9+/_-])[A-Za-z0-9+/_-]{{{_SHORTEST_BASE64},}}={{0,2}}"
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")  # the second kind is how bytes that are no UTF-8 are kept in a string
_MOST_STRAY_BYTES = 8
_SAMPLE = 4096


def describe(data: bytes, what: str = "binary data") -> str:
    return f"{len(data):,} bytes of {what}, crc {crc32(data):08x}"


def describe_pieces(pieces: Iterable[str]) -> str:
    """Return the size and checksum of base64 pieces.

    Each piece is decoded first, so the result does not depend on how a stream cut the data.
    """
    return describe(b"".join(map(_decoded, pieces)), "media")


def _decoded(piece: str) -> bytes:
    """Decode a piece of base64 in either alphabet, bare or in a data URL."""
    encoded = piece.rpartition(";base64,")[2] if ";" in piece else piece
    try:
        return binascii.a2b_base64(encoded.replace("-", "+").replace("_", "/") + "==")
    except ValueError:
        return as_bytes(piece)


def as_bytes(text: str) -> bytes:
    try:
        return text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:  # half of a surrogate pair, from a JSON escape
        return text.encode("utf-8", "surrogatepass")


def is_binary(text: str) -> bool:
    return len(_NOT_TEXT.findall(text, 0, _SAMPLE)) > _MOST_STRAY_BYTES


def without_data_urls(text: str) -> str:
    return re.sub(_DATA_URL, lambda found: f"[{describe(_decoded(found[2]), found[1] or 'data')}]", text)


def without_binary(text: str) -> str:
    if len(text) < _SHORTEST_BASE64 and text.isprintable() and "data:" not in text:  # which spares three searches
        return text
    if is_binary(text):
        return f"[{describe(as_bytes(text))}]"
    return re.sub(_BASE64, _base64_label, without_data_urls(text))


def _base64_label(found: re.Match[str]) -> str:
    text = found[0]
    if text.islower() or text.isdigit() or text.lower() == text.upper():  # a long word, a number or a rule
        return text
    return f"[{describe(_decoded(text), 'base64')}]"


def abridged(value: Json) -> Json:
    """Return a tree with all of its binary data replaced by sizes and checksums."""
    if isinstance(value, str):
        return without_binary(value)
    if isinstance(value, bytes):
        return without_binary(value.decode("utf-8", "surrogateescape"))
    if isinstance(value, dict):
        return {key: abridged(item) for key, item in value.items()}
    if isinstance(value, list):
        return [abridged(item) for item in value]
    return value
