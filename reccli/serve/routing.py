"""Reads an HTTP request into the name that it asks for, and the request that a recording would hold."""

import re
from typing import Any, NamedTuple
from urllib.parse import unquote

from reccli.model import Request
from reccli.model.http import HttpRequest
from reccli.serve.events import Handled, RequestResult
from reccli.wire import body, packing

_PREFIX = re.compile(r"/(cassette|to)/([^/?]*)")


class Routed(NamedTuple):
    name: str | None  # of a file or a test
    upstream: str | None
    http: HttpRequest  # without the prefixes
    request: Request

    def describe(self, result: RequestResult, status: int, **details: Any) -> Handled:
        return Handled(result, self.http.method, self.http.url.partition("?")[0], status, self.name, **details)


def split_prefixes(target: str) -> tuple[dict[str, str], str]:
    """Return the value of each segment such as `/cassette/NAME` that a URL starts with, and the rest of the URL."""
    values: dict[str, str] = {}
    while (prefix := _PREFIX.match(target)) and prefix[1] not in values:
        values[prefix[1]] = unquote(prefix[2])
        target = "/" + target[prefix.end() :].lstrip("/")
    return values, target


def route(http: HttpRequest) -> Routed:
    prefixes, target = split_prefixes(http.url)
    value = body.read(http.body, packing.UnpackBudget()).frames.value
    request = Request(http.method, target, http.headers, value)
    return Routed(prefixes.get("cassette"), prefixes.get("to"), http._replace(url=target), request)
