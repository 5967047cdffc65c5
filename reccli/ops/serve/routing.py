"""Reads an HTTP request into the name that it asks for, and the request that a recording would hold."""

import re
from typing import Any, NamedTuple
from urllib.parse import unquote

from reccli.model import Request
from reccli.model.http import HttpRequest
from reccli.ops.serve.events import Handled, RequestResult
from reccli.wire import body, packing

_PREFIX = re.compile(r"/cassette/([^/?]*)")


class Routed(NamedTuple):
    name: str | None  # of a file or a test
    http: HttpRequest  # without the prefix
    request: Request

    def describe(self, result: RequestResult, status: int, **details: Any) -> Handled:
        return Handled(result, self.http.method, self.http.url.partition("?")[0], status, self.name, **details)


def split_name(target: str) -> tuple[str | None, str]:
    """Return the name in a URL's prefix, if it has one, and the rest of the URL."""
    prefix = _PREFIX.match(target)
    if not prefix:
        return None, target
    return unquote(prefix[1]), "/" + target[prefix.end() :].lstrip("/")


def route(http: HttpRequest) -> Routed:
    name, target = split_name(http.url)
    value = body.read(http.body, packing.UnpackBudget()).frames.value
    return Routed(name, http._replace(url=target), Request(http.method, target, http.headers, value))
