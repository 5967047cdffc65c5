"""Sends a request and reads its whole response, within a limit of time and of size."""

import ipaddress
import math
import ssl
import time
from email.utils import parsedate_to_datetime

import httpx

from reccli import __version__, limits
from reccli.errors import ReccliError
from reccli.model.http import HttpRequest, HttpResponse

_KEEPING_THE_BODY = (307, 308)
_MOST_REDIRECTS = 5
_CONNECT_SECONDS = 10


class Broken(ReccliError):
    """The connection failed before the response had ended."""


class Unreachable(Broken):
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
        self._http = httpx.Client(
            headers={"user-agent": f"reccli/{__version__}", "accept-encoding": "identity"},
            timeout=httpx.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
            verify=tls,
            trust_env=not _is_loopback(httpx.URL(server).host),  # what is for this machine goes to no proxy
        )

    def close(self) -> None:
        self._http.close()

    def send(self, request: HttpRequest) -> HttpResponse:
        """Return the response. A redirect is followed only on the same server, since the key is for no other."""
        deadline = time.monotonic() + self._timeout
        try:
            for _ in range(_MOST_REDIRECTS):
                response = self._send_once(request, deadline)
                target = _find_own_redirect(request, response)
                if target is None:
                    break
                request = request._replace(url=target)
            return response
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, httpx.InvalidURL) as error:
            raise Unreachable(f"cannot connect: {error}") from None
        except httpx.TimeoutException:
            raise Broken(f"no whole reply within {self._timeout:g} s") from None
        except httpx.HTTPError as error:
            raise Broken(f"the connection broke: {error}") from None

    def _send_once(self, request: HttpRequest, deadline: float) -> HttpResponse:
        self._http.cookies.clear()
        body = bytearray()
        with self._http.stream(request.method, request.url, headers=request.headers, content=request.body) as response:
            for chunk in response.iter_bytes():
                body += chunk
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("")
                if len(body) > limits.REPLY_BYTES:
                    raise Broken(f"the reply is larger than the limit of {limits.REPLY_BYTES // limits.MIB} MiB")
        return HttpResponse(response.status_code, response.reason_phrase, dict(response.headers), bytes(body))


def _find_own_redirect(request: HttpRequest, response: HttpResponse) -> str | None:
    if response.status not in _KEEPING_THE_BODY or "location" not in response.headers:
        return None
    own = httpx.URL(request.url)
    target = own.join(response.headers["location"])
    is_same_server = (target.scheme, target.host, target.port) == (own.scheme, own.host, own.port)
    return str(target) if is_same_server else None


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def read_retry_after(response: HttpResponse) -> float:
    """Return the seconds that a response asks the client to wait, or 0. The header holds seconds or a date."""
    text = response.headers.get("retry-after", "")
    try:
        seconds = float(text)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(text).timestamp() - time.time()
        except (ValueError, OverflowError):
            return 0
    return 0 if math.isnan(seconds) else max(seconds, 0)
