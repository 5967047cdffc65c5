"""Decodes a file as editors and shells save it: gzipped, with a byte order mark, in UTF-16, or with CR line ends."""

import codecs
import json
from typing import NamedTuple

from reccli.errors import Damaged
from reccli.wire import eventstream, packing

# The codecs that keep a mark and its byte order, where Python's plain "utf-16" would write its own.
_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",  # begins with the UTF-16 mark, so it goes first
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


class Decoded(NamedTuple):
    """A file's decoded content, with what it takes to save new content in the same way."""

    data: bytes  # UTF-8 wherever it is text, with no mark
    gzip: packing.Layer | None = None
    mark: bytes = b""
    codec: str = "utf-8"
    has_cr_line_ends: bool = False

    @property
    def whole(self) -> bool:
        return self.gzip is None or self.gzip.whole

    def restore(self, data: bytes) -> bytes:
        if self.has_cr_line_ends:
            data = data.replace(b"\n", b"\r")
        if self.codec != "utf-8":
            data = data.decode().encode(self.codec)
        if self.gzip:
            return self.gzip.repack(self.mark + data)
        return self.mark + data


def decode(stored: bytes, budget: packing.UnpackBudget) -> Decoded:
    layer = packing.gzip(stored, budget)
    data = layer.inner if layer else stored
    if eventstream.matches(data):
        return Decoded(data, layer)

    mark = next(filter(data.startswith, _MARKS), b"")
    codec = _MARKS.get(mark) or json.detect_encoding(data)
    if codec != "utf-8":  # UTF-8 stays as bytes, since raw HTTP has binary bodies between its lines
        try:
            data = data[len(mark) :].decode(codec).encode()
        except UnicodeDecodeError as error:
            if not mark:
                return Decoded(data, layer)
            raise Damaged(f"broken {codec.upper()} at byte {error.start}", "Save the file as UTF-8.") from None
    else:
        data = data.removeprefix(mark)

    if b"\n" not in data and b"\r" in data and packing.is_text(data):
        return Decoded(data.replace(b"\r", b"\n"), layer, mark, codec, has_cr_line_ends=True)
    return Decoded(data, layer, mark, codec)


def plain(stored: bytes) -> bytes:
    """Return the decoded content of a file that will not be written back."""
    return decode(stored, packing.UnpackBudget()).data
