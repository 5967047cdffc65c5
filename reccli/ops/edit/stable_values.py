"""The stable value for each kind of field that changes between recordings."""

import hashlib
import re
from collections.abc import Iterator, Mapping

from reccli.dialects.noise import Noise
from reccli.model import Exchange, Json, Location
from reccli.ops.diff.meaning import meaning
from reccli.ops.secrets import PLACEHOLDER
from reccli.wire import json_text
from reccli.wire.patches import Edit, Put, children, lookup, walk

EPOCH = "1970-01-01T00:00:00.000000Z"
BY_DEFAULT = (Noise.ID, Noise.TIME, Noise.DURATION)

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_STABLE_UUID = "00000000-0000-4000-8000-"
_STABLE_ID = re.compile(rf"(?:(?:^|[-_])rec-|^{_STABLE_UUID})[0-9a-f]{{12}}$")
_PREFIX = re.compile(r"[a-z]{2,12}[-_]")
_HTTP_EPOCH = "Thu, 01 Jan 1970 00:00:00 GMT"
_HEADERS = (
    (re.compile("date|expires|last-modified"), _HTTP_EPOCH),
    (re.compile("x-amz-date"), "19700101T000000Z"),
    (re.compile("anthropic-ratelimit-.*-reset"), "1970-01-01T00:00:00Z"),
    (
        re.compile(
            r".*(?:(?:request|req|trace|correlation|invocation|generation|inference)[-_]?id|-latency|-processing-ms"
            r"|-service-time|ratelimit-(?:.*-)?(?:remaining|reset).*|idempotency-key)"
            r"|cf-ray|age|etag|server-timing|x-timer|traceparent|traceresponse|x-cloud-trace-context|x-amz-cf-id"
            r"|x-vercel-id|report-to|x-process-time"
        ),
        "0",
    ),
)
_COOKIE_VALUE = re.compile(r"(^[^=;]+=)[^;]*")
_COOKIE_EXPIRY = re.compile(r"(?i)(expires=)[^;]*")


class Ids:
    """Stable ids, made from what a request asks, so that they survive a re-recording and differ between calls."""

    def __init__(self) -> None:
        self.new: dict[str, str] = {}
        self._used: set[str] = set()
        self._counts: dict[str, int] = {}

    @staticmethod
    def seed(exchange: Exchange) -> str:
        asked = meaning(exchange)
        return json_text.readable([asked.get("prompt"), exchange.requested_model, exchange.test_id])

    def stable(self, old: str, seed: str, *, keep_prefix: bool = True) -> str:
        if _STABLE_ID.search(old):
            self._used.add(old[-12:])
            return old
        while old not in self.new:
            self._counts[seed] = count = self._counts.get(seed, 0) + 1
            digits = hashlib.sha256(f"{count} {seed}".encode("utf-8", "replace")).hexdigest()[:12]
            prefix = _PREFIX.match(old) if keep_prefix else None
            if digits not in self._used:
                self.new[old] = (
                    _STABLE_UUID + digits if _UUID.fullmatch(old) else f"{prefix[0] if prefix else ''}rec-{digits}"
                )
        return self.new[old]


def volatile(event: Json, table: Mapping[str, Noise], location: Location) -> Iterator[tuple[Location, Noise, Json]]:
    """The fields of an event that a dialect's table names."""
    for path, noise in table.items():
        if isinstance(event, dict) and path.partition(".")[0] in event:
            places = [(location, event)]
            for step in path.split("."):
                if step == "*":
                    places = [((*at, key), child) for at, value in places for key, child in children(value)]
                else:
                    places = [((*at, step), lookup(value, step)) for at, value in places]
            yield from ((at, noise, value) for at, value in places if value is not None)


def settled(location: Location, noise: Noise, value: Json) -> Iterator[Edit]:
    """Edits for any kind of noise but an id."""
    if isinstance(value, str):
        texts = {Noise.TIME: EPOCH, Noise.MINOR_TIME: EPOCH, Noise.FINGERPRINT: "fp_rec", Noise.PADDING: ""}
        if value and noise in texts:
            yield location, Put(texts[noise])
    else:
        yield from ((at, Put(0)) for at, number in walk(value, location) if type(number) in (int, float))


def headers(stored: Json, location: Location) -> Iterator[Edit]:
    for name, values in stored.items() if isinstance(stored, dict) else ():
        for at, value in walk(values, (*location, name)):
            if isinstance(value, str) and (stable := _header(name.lower(), value)) is not None:
                yield at, Put(stable)


def _header(name: str, value: str) -> str | None:
    if name == "cookie":
        return ";".join(_COOKIE_VALUE.sub(rf"\g<1>{PLACEHOLDER}", cookie) for cookie in value.split(";"))
    if name == "set-cookie":
        return _COOKIE_EXPIRY.sub(rf"\g<1>{_HTTP_EPOCH}", _COOKIE_VALUE.sub(rf"\g<1>{PLACEHOLDER}", value))
    return next((stable for pattern, stable in _HEADERS if pattern.fullmatch(name)), None)
