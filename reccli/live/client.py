"""Sends a request and reads its response, within a limit of time and of size."""

import math
import os
import re
import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from email.utils import parsedate_to_datetime

import httpx

from reccli import __version__, limits
from reccli.errors import ReccliError
from reccli.live.hosts import is_loopback
from reccli.model.http import HttpRequest, HttpResponse

_KEEPING_THE_BODY = (307, 308)
_MOST_REDIRECTS = 5
_CONNECT_SECONDS = 10
_PROXY_VARIABLES = ("http_proxy", "https_proxy", "all_proxy", "no_proxy")
_PROXY_HINT = "A proxy needs an http:// or https:// address, and NO_PROXY takes an IPv6 address without brackets."
_RETRY_DELAY = re.compile(rb'"retryDelay"\s*:\s*"([\d.]+)s"')  # in the body of Gemini's errors


class ConnectionBrokenError(ReccliError):
    """The connection failed before the response had ended."""


class UnreachableError(ConnectionBrokenError):
    """No connection could be made."""


def make_tls_context(server: str) -> ssl.SSLContext:
    """Return a context for all clients to share. Loading the certificates is slow, and plain HTTP needs none."""
    if server.startswith("https:"):
        return httpx.create_ssl_context()
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


class Client:
    """One connection to a server, for one thread."""

    def __init__(self, server: str, tls: ssl.SSLContext, timeout: float) -> None:
        self._timeout = timeout
        try:
            self._http = httpx.Client(
                headers={"user-agent": f"reccli/{__version__}", "accept-encoding": "identity"},
                timeout=httpx.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
                verify=tls,
                trust_env=not is_loopback(httpx.URL(server).host),  # what is for this machine goes to no proxy
            )
        except (ImportError, ValueError, httpx.InvalidURL):  # its message is left out, since it may hold a password
            names = sorted(name for name in os.environ if name.lower() in _PROXY_VARIABLES)
            raise UnreachableError(f"cannot use the proxy settings in {', '.join(names)}", _PROXY_HINT) from None

    def close(self) -> None:
        self._http.close()

    def send(self, request: HttpRequest) -> HttpResponse:
        """Return the response. A redirect is followed only on the same server, since the key is for no other."""
        deadline = time.monotonic() + self._timeout
        for _ in range(_MOST_REDIRECTS):
            with self.stream(request, deadline) as (head, chunks):
                response = head._replace(body=b"".join(chunks))
            target = _find_own_redirect(request, response)
            if target is None:
                break
            request = request._replace(url=target)
        return response

    @contextmanager
    def stream(
        self, request: HttpRequest, deadline: float = math.inf
    ) -> Iterator[tuple[HttpResponse, Iterator[bytes]]]:
        """Yield a response without its body, and the pieces of that body as they come. No redirect is followed."""
        self._http.cookies.clear()
        headers = [(name.encode(), value.encode("latin-1")) for name, value in request.headers.items()]
        with (
            self._naming_trouble(),
            self._http.stream(request.method, request.url, headers=headers, content=request.body) as got,
        ):
            yield HttpResponse(got.status_code, got.reason_phrase, dict(got.headers), b""), _read(got, deadline)

    @contextmanager
    def _naming_trouble(self) -> Iterator[None]:
        try:
            yield
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, httpx.InvalidURL) as error:
            raise UnreachableError(f"cannot connect: {error}") from None
        except httpx.TimeoutException:
            raise ConnectionBrokenError(f"no whole reply within {self._timeout:g} s") from None
        except httpx.HTTPError as error:
            raise ConnectionBrokenError(f"the connection broke: {error}") from None


def _read(response: httpx.Response, deadline: float) -> Iterator[bytes]:
    size = 0
    for chunk in response.iter_bytes():
        size += len(chunk)
        if time.monotonic() > deadline:
            raise httpx.ReadTimeout("")
        if size > limits.REPLY_BYTES:
            raise ConnectionBrokenError(f"the reply is larger than the limit of {limits.REPLY_BYTES // limits.MIB} MiB")
        yield chunk


def _find_own_redirect(request: HttpRequest, response: HttpResponse) -> str | None:
    if response.status not in _KEEPING_THE_BODY or "location" not in response.headers:
        return None
    own = httpx.URL(request.url)
    target = own.join(response.headers["location"])
    is_same_server = (target.scheme, target.host, target.port) == (own.scheme, own.host, own.port)
    return str(target) if is_same_server else None


def read_retry_after(response: HttpResponse) -> float:
    """Return the seconds that a response asks the client to wait, or 0. The most exact of its ways to ask counts."""
    header, in_body = response.headers.get("retry-after", ""), _RETRY_DELAY.search(response.body)
    waits = (
        _read_number(response.headers.get("retry-after-ms", "")) / 1000,
        _read_number(header),
        _count_seconds_until(header),
        _read_number(in_body[1].decode()) if in_body else 0,
    )
    return next((wait for wait in waits if wait > 0), 0)


def _read_number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return 0


def _count_seconds_until(date: str) -> float:
    try:
        return parsedate_to_datetime(date).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0
