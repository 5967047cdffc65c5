"""Gives the stable value that `normalize` writes for each kind of volatile field."""

import hashlib
import re
from collections.abc import Iterator

from reccli.dialects.common.volatile import Noise
from reccli.meaning import volatile_headers
from reccli.model import Exchange, Json, Location
from reccli.secrets.shapes import PLACEHOLDER
from reccli.wire import json_text
from reccli.wire.patches import Edit, Put, apply, children, identical, lookup, walk

EPOCH = "1970-01-01T00:00:00.000000Z"

_STABLE_TEXTS = {Noise.TIME: EPOCH, Noise.MINOR_TIME: EPOCH, Noise.FINGERPRINT: "fp_rec", Noise.PADDING: ""}

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_STABLE_UUID = "00000000-0000-4000-8000-"
_STABLE_ID = re.compile(rf"(?:(?:^|[-_])rec-|^{_STABLE_UUID})[0-9a-f]{{12}}$")
_PREFIX = re.compile(r"[a-z]{2,12}[-_]")

_COOKIE_VALUE = re.compile(r"(^[^=;]+=)[^;]*")
_COOKIE_EXPIRY = re.compile(r"(?i)(expires=)[^;]*")


class Ids:
    """Makes stable ids from what a request asks, so that they survive a re-recording and differ between calls."""

    def __init__(self) -> None:
        self.new: dict[str, str] = {}
        self._used: set[str] = set()
        self._counts: dict[str, int] = {}

    @staticmethod
    def seed(exchange: Exchange) -> str:
        messages = []
        for message in exchange.prompt.messages:
            calls = [[call.name, call.arguments] for call in message.tool_calls]
            messages.append([message.role, message.text, calls])
        return json_text.readable([messages, exchange.request.model, exchange.test_id])

    def stable(self, old: str, seed: str, *, keep_prefix: bool = True) -> str:
        if is_stable_id(old):
            self._used.add(old[-12:])
            return old
        if old not in self.new:
            self.new[old] = _shaped_like(old, self._unused_digits(seed), keep_prefix=keep_prefix)
        return self.new[old]

    def _unused_digits(self, seed: str) -> str:
        while True:
            self._counts[seed] = count = self._counts.get(seed, 0) + 1
            digits = hashlib.sha256(f"{count} {seed}".encode("utf-8", "replace")).hexdigest()[:12]
            if digits not in self._used:
                return digits


def _shaped_like(old: str, digits: str, *, keep_prefix: bool) -> str:
    if _UUID.fullmatch(old):
        return _STABLE_UUID + digits
    if keep_prefix and (prefix := _PREFIX.match(old)):
        return f"{prefix[0]}rec-{digits}"
    return f"rec-{digits}"


def edits(location: Location, noise: Noise, value: Json) -> Iterator[Edit]:
    """Yield the edits that make a volatile value stable, for any kind of noise but an id."""
    if isinstance(value, str):
        if value and noise in _STABLE_TEXTS:
            yield location, Put(_STABLE_TEXTS[noise])
        return
    for place, number in walk(value, location):
        if type(number) in (int, float):
            yield place, Put(0)


def is_stable_id(id_: str) -> bool:
    return bool(_STABLE_ID.search(id_))


def is_stable(noise: Noise, value: Json) -> bool:
    """Tell whether a volatile value is stable already, for any kind of noise but an id."""
    return all(identical(lookup(value, *place), apply(None, patch)) for place, patch in edits((), noise, value))


def header_edits(stored: Json, location: Location) -> Iterator[Edit]:
    for name, values in children(stored):
        for place, value in walk(values, (*location, name)):
            if isinstance(value, str) and (stable := _header(str(name).lower(), value)) is not None:
                yield place, Put(stable)


def _header(name: str, value: str) -> str | None:
    if name == "cookie":
        return ";".join(_COOKIE_VALUE.sub(rf"\g<1>{PLACEHOLDER}", cookie) for cookie in value.split(";"))
    if name == "set-cookie":
        without_value = _COOKIE_VALUE.sub(rf"\g<1>{PLACEHOLDER}", value)
        return _COOKIE_EXPIRY.sub(rf"\g<1>{volatile_headers.HTTP_EPOCH}", without_value)
    header = volatile_headers.find(name)
    if header is None or (header.keeps_zero and value.strip() in ("0", "0.0")):
        return None
    return header.stable
