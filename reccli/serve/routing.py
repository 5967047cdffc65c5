"""Reads an HTTP request into the names that it gives, and the request that a recording would hold."""

import re
from typing import Any
from urllib.parse import unquote

from reccli.model import Request
from reccli.model.http import HttpRequest
from reccli.serve.outcomes import Handled, RequestResult
from reccli.wire import body, packing

ROUTE_HEADER = "x-reccli-route"  # a stored request has it, since replay knows no upstream's address
DEFAULT_NAME = "recorded"  # of the cassette for requests that name none

_PREFIX = re.compile(r"/(cassette|session|to)/([^/?]*)")


class Routed:
    def __init__(self, http: HttpRequest) -> None:
        values: dict[str, str] = {}
        target, self._prefixes = http.url, ""
        while (prefix := _PREFIX.match(target)) and prefix[1] not in values:
            values[prefix[1]] = unquote(prefix[2])
            self._prefixes += prefix[0]
            target = "/" + target[prefix.end() :].lstrip("/")
        self.http = HttpRequest(http.method, target, http.headers, http.body)  # without the prefixes
        self.path = target.partition("?")[0]
        self.name = values.get("cassette", self._read_header("x-reccli-cassette"))  # of a file or a test
        self.session = values.get("session", self._read_header("x-reccli-session")) or None
        self.upstream = values.get("to")
        self._request: Request | None = None

    def _read_header(self, name: str) -> str | None:
        """A header's value may be percent-encoded, as in a URL, or else be UTF-8."""
        value = self.http.headers.get(name)
        return unquote(value.encode("latin-1")) if value else None

    @property
    def request(self) -> Request:
        return self._request or self.parse()

    def parse(self) -> Request:
        """Read the body. A request that has been answered before needs none of this."""
        value = body.read(self.http.body, packing.UnpackBudget()).frames.value
        self._request = Request(self.http.method, self.http.url, self.http.headers, value)
        return self._request

    @property
    def route(self) -> str:
        """What tells the providers of one request apart: `/to/NAME`, or else `/`."""
        return "/" if self.upstream is None else f"/to/{self.upstream.lower()}"

    @property
    def origin(self) -> str:
        """The server's address, as this client knows it."""
        return f"http://{self.http.headers['host']}"

    @property
    def base_url(self) -> str:
        return self.origin + self._prefixes

    def describe(self, result: RequestResult, status: int, **details: Any) -> Handled:
        return Handled(result, self.http.method, self.path, status, self.name, self.session, **details)
