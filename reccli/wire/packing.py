"""Unpacks and repacks the compression, base64 and hex around a body.

Headers are often wrong about these, so only the bytes decide.
"""

import base64
import codecs
import re
import zlib
from collections.abc import Callable
from typing import NamedTuple

from reccli import limits
from reccli.errors import OverLimit
from reccli.wire import eventstream, json_text

GZIP_MAGIC = b"\x1f\x8b"
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_STRUCTURED = re.compile(rb"\s*+(?:[{\[]\s*[\"{\[\]}]|(?:data|event|id|retry):|: )")
_BASE64_OR_HEX = re.compile(rb"[A-Za-z0-9+/\r\n]{8,}={0,2}\s*")
_HEX = re.compile(rb"(?:[0-9a-f]+|[0-9A-F]+)\s*")
_MOST_LAYERS = 4


class UnpackBudget:
    """The number of bytes that one file may still unpack to."""

    def __init__(self) -> None:
        self.left = limits.UNPACKED_BYTES

    def spend(self, data: bytes) -> bytes:
        self.left -= len(data)
        if self.left < 0:
            raise OverLimit(f"unpacks to more than the limit of {limits.UNPACKED_BYTES // limits.MIB} MiB")
        return data


class Layer(NamedTuple):
    name: str
    inner: bytes
    repack: Callable[[bytes], bytes]
    whole: bool = True  # False if the packed data stops early or fails its checksum


def peel(data: bytes, budget: UnpackBudget) -> list[Layer]:
    """Unpack a body, and return the layers that were around it, outermost first."""
    layers: list[Layer] = []
    while len(layers) < _MOST_LAYERS and (layer := _outermost(data, budget)):
        layers.append(layer)
        data = layer.inner
    return layers


def _outermost(data: bytes, budget: UnpackBudget) -> Layer | None:
    may_be_pieces = data[:64].lstrip().startswith(b'["')
    if not data or (_STRUCTURED.match(data) and not may_be_pieces and is_text(data[:64])):
        return None
    for unpack in _LAYERS:
        if layer := unpack(data, budget):
            return layer
    return None


def is_text(data: bytes) -> bool:
    """Tell whether data is UTF-8 with no NUL, allowing for a character that is cut off at the end."""
    try:
        codecs.utf_8_decode(data)
    except UnicodeDecodeError:
        return False
    return b"\0" not in data


def _inflate(name: str, window: int, data: bytes, budget: UnpackBudget) -> Layer:
    parts, whole = [], True
    while data and whole:  # gzip members may follow one another
        inflater = zlib.decompressobj(window)
        position = 0
        try:
            while position < len(data) and not inflater.eof:  # in steps, to keep what precedes any damage
                parts.append(budget.spend(inflater.decompress(data[position : position + 4096])))
                position += 4096
        except zlib.error:
            pass
        whole = inflater.eof
        data = (inflater.unused_data + data[position:]).lstrip(b"\0\r\n")
    return Layer(name, b"".join(parts), lambda inner: zlib.compress(inner, wbits=window), whole)


def gzip(data: bytes, budget: UnpackBudget) -> Layer | None:
    if data.startswith(GZIP_MAGIC):
        return _inflate("gzip", 31, data, budget)
    return None


def _deflate(data: bytes, budget: UnpackBudget) -> Layer | None:
    if is_text(data):
        return None
    for window in (15, -15):  # with a zlib header, or raw
        layer = _inflate("deflate", window, data, budget)
        if layer.whole and layer.inner:
            return layer
    return None


def _zstd(data: bytes, budget: UnpackBudget) -> Layer | None:
    if not data.startswith(_ZSTD_MAGIC):
        return None
    import zstandard

    parts, whole = [], True
    inflater = zstandard.ZstdDecompressor().decompressobj()
    try:
        for position in range(0, len(data), 256):  # a few bytes can stand for a 128 KiB block
            piece = data[position : position + 256]
            while piece:
                if inflater.eof:
                    inflater = zstandard.ZstdDecompressor().decompressobj()
                parts.append(budget.spend(inflater.decompress(piece)))
                piece = inflater.unused_data
    except zstandard.ZstdError:
        whole = False
    return Layer("zstd", b"".join(parts), zstandard.compress, whole and inflater.eof)


def _brotli(data: bytes, budget: UnpackBudget) -> Layer | None:
    """Unpack Brotli, or return None. It has no magic number, so it is tried on anything that is not text."""
    if is_text(data) and data[0] >= 0x20:
        return None
    import brotli

    inflater, parts = brotli.Decompressor(), []
    try:
        while part := inflater.process(data, output_buffer_limit=16 * limits.MIB):
            parts.append(budget.spend(part))
            data = b""
            if inflater.is_finished():
                break
    except brotli.error:
        return None
    inner, whole = b"".join(parts), inflater.is_finished()
    if not inner or not (whole or _STRUCTURED.match(inner)):
        return None
    return Layer("brotli", inner, lambda inner: brotli.compress(inner, quality=9), whole)


def decode_text(text: bytes) -> Layer | None:
    """Decode text as hex or base64, without checking what comes out. Return None if it is neither."""
    if not _BASE64_OR_HEX.fullmatch(text):
        return None
    body = text.rstrip()
    tail = text[len(body) :]
    if _HEX.fullmatch(text) and len(body) % 2 == 0:
        case = bytes.upper if body.isupper() else bytes.lower
        return Layer("hex", bytes.fromhex(body.decode()), lambda inner: case(inner.hex().encode()) + tail)
    try:
        return Layer("base64", base64.b64decode(body), lambda inner: wrapped_base64(inner, body) + tail)
    except ValueError:
        return None


def wrapped_base64(data: bytes, like: bytes) -> bytes:
    """Encode data as base64, with the line length and line breaks of an earlier encoding."""
    encoded = base64.b64encode(data)
    gap = re.search(rb"\s+(?=\S)", like)
    if not gap:
        return encoded
    return gap[0].join(encoded[i : i + gap.start()] for i in range(0, len(encoded), gap.start()))


def _is_a_body(data: bytes, budget: UnpackBudget) -> bool:
    return bool(_STRUCTURED.match(data) or eventstream.matches(data) or _outermost(data, budget))


def _text_encoded(data: bytes, budget: UnpackBudget) -> Layer | None:
    """Decode hex or base64 if a recognisable body comes out.

    Any word is valid base64, so decoding alone proves nothing.
    """
    layer = decode_text(data)
    if layer and _is_a_body(layer.inner, budget):
        return layer
    return None


def _pieces(data: bytes, budget: UnpackBudget) -> Layer | None:
    """Decode a JSON array of separately encoded network reads, as Polly.js and nock keep them."""
    if not re.match(rb'\s*\[\s*"[A-Za-z0-9+/=]+"', data):
        return None
    pieces = json_text.parse_or_keep(data.decode("latin-1"))
    if not isinstance(pieces, list) or not all(isinstance(piece, str) for piece in pieces):
        return None
    is_hex = bool(_HEX.fullmatch("".join(pieces).encode("utf-8", "replace")))
    try:
        inner = b"".join(map(bytes.fromhex if is_hex else base64.b64decode, pieces))
    except ValueError:
        return None

    def repack(inner: bytes) -> bytes:
        return json_text.dump([inner.hex() if is_hex else base64.b64encode(inner).decode()])

    if _is_a_body(inner, budget):
        return Layer("pieces", inner, repack)
    return None


_LAYERS = (gzip, _zstd, _pieces, _text_encoded, _deflate, _brotli)
