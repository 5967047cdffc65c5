"""A file as editors and shells save it: gzipped, with a byte order mark, in UTF-16, or with CR line ends."""

import codecs
from collections.abc import Callable
from typing import NamedTuple

from reccli.errors import Damaged
from reccli.wire import packing

_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),  # begins with the UTF-16 mark, so it goes first
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


class Decoded(NamedTuple):
    data: bytes  # UTF-8 wherever it is text, with no mark
    restore: Callable[[bytes], bytes]
    whole: bool


def decode(stored: bytes, budget: packing.UnpackBudget) -> Decoded:
    layer = packing.gzip(stored, budget)
    data = layer.inner if layer else stored
    mark, encoding = _detect(data)
    data = data[len(mark) :]
    if encoding != "utf-8":
        try:
            data = data.decode(encoding).encode()
        except UnicodeDecodeError as error:
            if error.end < len(data):
                raise Damaged(f"broken {encoding.upper()} at byte {error.start}", "Save the file as UTF-8.") from None
            return Decoded(data[: error.start].decode(encoding).encode(), bytes, False)

    old_mac = b"\n" not in data and b"\r" in data and packing.is_text(data)

    def restore(data: bytes) -> bytes:
        data = data.replace(b"\n", b"\r") if old_mac else data
        data = mark + (data if encoding == "utf-8" else data.decode().encode(encoding))
        return layer.repack(data) if layer else data

    return Decoded(data.replace(b"\r", b"\n") if old_mac else data, restore, layer is None or layer.whole)


def _detect(data: bytes) -> tuple[bytes, str]:
    if data[:1] == b"{" and data[1:2] != b"\0":
        return b"", "utf-8"
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return mark, encoding
    even, odd = data[0:8:2], data[1:8:2]
    if odd == b"\0\0\0\0" and all(even):
        return b"", "utf-16-le"
    if even == b"\0\0\0\0" and all(odd):
        return b"", "utf-16-be"
    return b"", "utf-8"
