"""Decides which upstream a miss goes to. It goes nowhere without proof that its key belongs there."""

import re
from collections.abc import Mapping, Sequence
from urllib.parse import unquote

from reccli.errors import ReccliError
from reccli.live import servers
from reccli.model.http import HttpRequest
from reccli.secrets import keys, shapes
from reccli.serve import providers
from reccli.serve.providers import Provider

_NOT_PASSED_ON = re.compile(
    r"host|connection|keep-alive|te|trailer|upgrade|expect|proxy-.*|transfer-encoding|content-length|accept-encoding"
    r"|cookie|origin|referer"  # a browser sends those of this machine
    r"|http2-settings|x-reccli-.*"
)
_NAME_IT = "to send it anyway, name its upstream in the URL with /to/NAME"
_SIGNED_TOKEN = "eyJ"  # a JWT, which any provider may issue


def read_options(options: Sequence[str]) -> dict[str, str]:
    """Return the address of each upstream by its name, given values of the form `[NAME=]URL`."""
    upstreams: dict[str, str] = {}
    for option in options:
        named = re.fullmatch(r"([\w-]+)=(.*)", option, re.DOTALL)
        name, url = (named[1].lower(), named[2]) if named else (providers.OPENAI.name, option)
        if name in providers.BY_NAME and providers.BY_NAME[name].api is None:
            raise ReccliError(f"requests of {name} cannot be forwarded", "Their signature covers the host.")
        if name in upstreams:
            raise ReccliError(f"--upstream is given twice for {name}", "Name the other one, as in NAME=URL.")
        upstreams[name] = servers.read_server(url, "--upstream", "The client's own key is passed on.")
        if name not in providers.BY_NAME:  # whose version reccli cannot put back
            upstreams[name] = url.strip().rstrip("/")
    return upstreams


def address(request: HttpRequest, named: str | None, upstreams: Mapping[str, str]) -> HttpRequest:
    """Return a request as it goes to its upstream: the one that its URL has `named`, or else that of its API."""
    if ".." in unquote(request.url.partition("?")[0]).split("/"):
        raise ReccliError("its path leads out of the API")
    request = _without_our_headers(request)
    if named is not None:
        return request._replace(url=providers.join_url(_look_up(named.lower(), upstreams), request.url))
    provider = _choose_provider(request)
    if provider.api is None:
        raise ReccliError(f"a request of {provider.name} is signed for one host")
    return request._replace(url=providers.make_url(_look_up(provider.name, upstreams), provider.api, request.url))


def follow(request: HttpRequest, url: str) -> HttpRequest:
    """Return a request as it goes to a URL that an upstream gave out."""
    _, mark, query = request.url.partition("?")
    return _without_our_headers(request)._replace(url=url + mark + query)


def _without_our_headers(request: HttpRequest) -> HttpRequest:
    headers = {name: value for name, value in request.headers.items() if not _NOT_PASSED_ON.fullmatch(name)}
    return request._replace(headers=headers)


def _look_up(name: str, upstreams: Mapping[str, str]) -> str:
    if name not in upstreams:
        raise ReccliError(f"there is no --upstream {name}=URL")
    return upstreams[name]


def _choose_provider(request: HttpRequest) -> Provider:
    """Return the provider whose API has the request's path, and whose clients would send each of its keys so."""
    candidates = providers.list_candidates(request)
    if not candidates:
        raise ReccliError(f"it is of no API that reccli can tell; {_NAME_IT}")
    sent = keys.list_sent(request.url, request.headers)
    for provider in candidates:
        if provider.api is None or all(_fits(provider, request, key, places) for key, places in sent.items()):
            return provider
    raise ReccliError(f"its path is of {candidates[0].name}'s API, but its key is not; {_NAME_IT}")


def _fits(provider: Provider, request: HttpRequest, key: str, places: Sequence[str]) -> bool:
    issuers = _list_issuers(key)
    if issuers and provider not in issuers:
        return False
    if any(place in provider.key_places for place in places):
        return True
    # Every API takes a bearer token, so that needs some other sign of whose client sends it.
    return providers.BEARER in places and (provider in issuers or provider.is_marked_in(request))


def _list_issuers(key: str) -> list[Provider]:
    """Return the providers whose keys are shaped like this one, or none if it has no telling shape."""
    if issuers := [provider for provider in providers.PROVIDERS if key.startswith(provider.key_prefixes)]:
        return issuers
    if any(shapes.shaped(key)) and not key.startswith(_SIGNED_TOKEN):
        return [providers.OPENAI]  # whose API most other providers speak
    return []
