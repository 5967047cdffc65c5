"""Parses and writes JSON without loss.

orjson is used for speed, and the standard library for what orjson refuses or rounds.
"""

import json
import math
from collections.abc import Sequence
from contextlib import suppress

import orjson

from reccli import limits
from reccli.errors import MEND_THE_LINE, Damaged, too_deep
from reccli.model import Json
from reccli.wire.patches import levels

# orjson turns an integer beyond 64 bits into a float. Folding the bytes finds one far faster than a regex does.
_FOLD = bytes.maketrans(b"123456789:,[-\t\r\n", b"000000000       ")
_HUGE_INTEGER = b" " + b"0" * 19
_LARGEST_FOR_ORJSON = 8 * limits.MIB  # it reserves twelve times as much


def parse(data: bytes) -> Json:
    """Parse one JSON value. Raise `Damaged`, with the line, if the data is anything else."""
    if len(data) > _LARGEST_FOR_ORJSON or limits.is_tight():
        return _parse_leniently(data)
    if bytearray(data).translate(_FOLD).rfind(_HUGE_INTEGER) >= 0:  # twice as fast as `bytes` and `in` are
        return _parse_leniently(data)
    try:
        value = orjson.loads(data)
    except orjson.JSONDecodeError:
        return _parse_leniently(data)  # NaN, Infinity and lone surrogates
    if type(value) is float:  # it may have been a huge integer with nothing before it
        return _parse_leniently(data)
    return value


def _parse_leniently(data: bytes) -> Json:
    try:
        value = json.loads(data.decode("utf-8", "surrogatepass"))
    except UnicodeDecodeError as error:
        raise not_utf8(data, error) from None
    except json.JSONDecodeError as error:
        raise _broken(error) from None
    except ValueError:
        raise Damaged("broken JSON: a number has too many digits") from None
    except RecursionError:
        raise too_deep() from None
    _check_nesting(value)
    return value


def _broken(error: json.JSONDecodeError) -> Damaged:
    cause = f"{error.msg.removesuffix(' at').lower()} at column {error.colno}"
    if not error.doc[error.pos :].strip():
        cause = "it ends too early"
    return Damaged(f"broken JSON: {cause}", MEND_THE_LINE, line=error.lineno)


def _check_nesting(value: Json) -> None:
    for depth, _ in enumerate(levels(value), start=1):
        if depth > limits.NESTING:
            raise too_deep()


def not_utf8(data: bytes, error: UnicodeDecodeError) -> Damaged:
    line = data.count(b"\n", 0, error.start) + 1
    return Damaged(f"byte 0x{data[error.start]:02x} is not UTF-8", "Save the file as UTF-8.", line=line)


def parse_or_keep(text: str) -> Json:
    """Return the value that a string spells in JSON, or the string itself if it is not JSON."""
    try:
        return parse(text.encode("utf-8", "surrogatepass"))
    except Damaged:
        return text


def finite(value: Json) -> Json:
    """Return a value with NaN and the infinities as strings, since strict JSON lacks them."""
    if isinstance(value, float):
        if math.isfinite(value):
            return value
        return json.dumps(value)
    if isinstance(value, dict):
        return {key: finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [finite(item) for item in value]
    if isinstance(value, bytes):
        return value.decode("utf-8", "surrogateescape")
    return value


def dump(value: Json) -> bytes:
    """Return a value as one line of strict JSON. Pass anything that may hold NaN or infinity through `finite` first."""
    if not limits.is_tight():
        with suppress(TypeError):  # huge integers, lone surrogates, deep nesting
            return orjson.dumps(value)
    return json.dumps(value, separators=(",", ":"), allow_nan=False).encode()


def dump_each(values: Sequence[Json]) -> list[bytes]:
    """Return each value as one line. NaN and the infinities are spelled as Python spells them, rather than lost."""
    with suppress(TypeError):
        lines = list(map(orjson.dumps, values))
        if not limits.is_tight() and list(map(orjson.loads, lines)) == values:
            return lines
    return [json.dumps(value, separators=(",", ":"), default=str).encode() for value in values]


def readable(value: Json, *, indent: int | None = None, sort_keys: bool = False) -> str:
    """Return a value as JSON for people to read, with no escapes for characters outside ASCII."""
    return json.dumps(value, ensure_ascii=False, indent=indent, sort_keys=sort_keys, default=repr)
