"""Images and audio in a reply. They are never printed, so a size and a checksum stand for them."""

import base64
from collections.abc import Iterable
from zlib import crc32


def describe(pieces: Iterable[str]) -> str:
    """The same however a stream cut the data, since each piece is decoded first."""
    data = b"".join(map(_decoded, pieces))
    return f"{len(data):,} bytes of media, crc {crc32(data):08x}"


def _decoded(piece: str) -> bytes:
    """A piece is base64 in either alphabet, bare or in a data URL."""
    try:
        return base64.urlsafe_b64decode(piece.rpartition(";base64,")[2] + "==")
    except ValueError:
        return piece.encode("utf-8", "replace")
