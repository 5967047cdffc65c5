"""Swaps an upstream's address for the server's in a response, so that a client which follows it stays with us.

A cassette holds the upstream's address. If a client sends ours back, as it does with a file's URI, it is swapped again.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from reccli.dialects import endpoints
from reccli.model.http import HttpRequest
from reccli.requests import addresses
from reccli.serve.responses import Playback, StreamCutError
from reccli.serve.routing import Routed

_LEADING_AWAY = ("location", "x-goog-upload-url")  # a client follows these by itself
_BINARY = re.compile(r"audio/|image/|video/|octet-stream|eventstream|zip|pdf|proto")
_END = rb"(?![\w:@-]|\.\w)"  # of a host or a step
_STARTS_A_STRING = rb'(?<=")(?<!\\")'
_LAST_BREAK = re.compile(rb".*[\s,}]", re.DOTALL)  # no address reaches over one of these
_PREFIXES = rb"""(?:/(?:cassette|session|to)/[^/\s"?\\]*)*+"""
_UPSTREAM = re.compile(rb"/to/[^/]*")
_REST_OF_A_PATH = rb"""[^\s"'<>?#\\]*"""


class AddressSwap:
    def __init__(self, routed: Routed, upstream_url: str) -> None:
        """`upstream_url` is where the same request went, or goes."""
        self._routed = routed
        self._origin = addresses.origin_of(upstream_url)
        theirs = addresses.without_origin(upstream_url).partition("?")[0].split("/")
        ours = routed.path.split("/")
        while theirs and ours and theirs[-1] == ours[-1]:
            del theirs[-1], ours[-1]
        self._their_base = self._origin + "/".join(theirs)
        self._our_base = routed.base_url + "/".join(ours)
        self._ours_by_theirs = {self._origin: routed.base_url, self._their_base: self._our_base}
        if "://" not in self._origin:  # a scrubber has left a placeholder
            self._ours_by_theirs = {}

    def in_headers(self, headers: Mapping[str, str]) -> dict[str, str]:
        """Return a response's headers, without any that would lead the client to another host."""
        swapped = {}
        for name, value in headers.items():
            if name in _LEADING_AWAY and re.match(r"/(?!/)", value):
                value = self._origin + value
            value = _swap(value.encode(), self._ours_by_theirs).decode()
            if name not in _LEADING_AWAY or value.startswith(self._routed.base_url + "/"):
                swapped[name] = value
        return swapped

    def in_chunks(self, chunks: Iterable[bytes], headers: Mapping[str, str]) -> Iterator[bytes]:
        """Yield a response's body as it comes. Only what may be the start of an address is held back."""
        if _BINARY.search(headers.get("content-type", "")):
            yield from chunks
            return
        request = self._routed.request
        is_reply = request.method == "POST" and endpoints.asks_a_model(request.url or "", request.body)
        start = _STARTS_A_STRING if is_reply else b""  # an address within a model's words is only words
        held, is_cut = bytearray(), True
        with suppress(StreamCutError):
            for chunk in chunks:
                if ready := _LAST_BREAK.match(chunk):
                    yield _swap(bytes(held) + ready[0], self._ours_by_theirs, start)
                    held.clear()
                held += chunk[ready.end() if ready else 0 :]
            is_cut = False
        if held:
            yield _swap(bytes(held), self._ours_by_theirs, start)
        if is_cut:
            raise StreamCutError

    def in_request(self, request: HttpRequest) -> HttpRequest:
        """Return a request with the upstream's address wherever its body has the server's."""
        theirs_by_ours = {self._routed.base_url: self._origin, self._our_base: self._their_base}
        body = request.body
        if (origin := self._routed.origin.encode()) in body:
            body = re.sub(re.escape(origin) + _PREFIXES + _END, self._with_our_prefixes, body)
        return request._replace(body=_swap(body, theirs_by_ours))

    def _with_our_prefixes(self, found: re.Match[bytes]) -> bytes:
        """An address may have been given out to another test, such as a file's that a fixture uploaded."""
        ours = self._routed.base_url.encode()
        return ours if _UPSTREAM.findall(found[0]) == _UPSTREAM.findall(ours) else found[0]

    def list_links(self, data: bytes) -> dict[str, str]:
        """Return the upstream's URLs in a response, without queries, each under the URL that the client gets for it."""
        found = re.findall(re.escape(self._origin.encode()) + b"/" + _REST_OF_A_PATH, data.replace(b"\\/", b"/"))
        return {_swap(url, self._ours_by_theirs).decode("latin-1"): url.decode("latin-1") for url in found}


def swap_in_playback(routed: Routed, recorded_url: str, playback: Playback) -> Playback:
    swap = AddressSwap(routed, recorded_url)
    body = b"".join(swap.in_chunks([playback.body], playback.headers))
    return playback._replace(headers=swap.in_headers(playback.headers), body=body)


def may_have_address(recorded_url: str, playback: Playback) -> bool:
    host = addresses.origin_of(recorded_url).rpartition("/")[2]
    if any(name in _LEADING_AWAY or host in value for name, value in playback.headers.items()):
        return True
    return host.encode() in playback.body


def _swap(data: bytes, new_by_old: Mapping[str, str], start: bytes = b"") -> bytes:
    spellings = {}
    for old, new in new_by_old.items():
        for slash in ("/", "\\/"):  # JSON allows both
            spellings[old.replace("/", slash).encode()] = new.replace("/", slash).encode()
    present = sorted((old for old in spellings if old and old in data), key=len, reverse=True)
    if not present:
        return data
    pattern = b"%b(?:%b)%b" % (start, b"|".join(map(re.escape, present)), _END)
    return re.sub(pattern, lambda found: spellings[found[0]], data)
