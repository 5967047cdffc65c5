"""HTTP messages as they go over the wire."""

from collections.abc import Mapping
from typing import NamedTuple


class HttpRequest(NamedTuple):
    method: str
    url: str
    headers: Mapping[str, str]
    body: bytes


class HttpResponse(NamedTuple):
    status: int
    reason: str
    headers: Mapping[str, str]  # by their names in lower case
    body: bytes  # unpacked
