"""Decides where a miss may be forwarded, and makes an item of a cassette from what comes back."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from urllib.parse import parse_qsl, unquote

from reccli.containers import new_cassettes
from reccli.dialects import endpoints, providers
from reccli.errors import ReccliError
from reccli.model.changes import content_of
from reccli.model.http import HttpRequest, HttpResponse
from reccli.ops.edit import redact
from reccli.ops.rerun import answers, calls
from reccli.ops.rerun.answers import NoResult
from reccli.ops.secrets import names
from reccli.ops.secrets.search import Policy
from reccli.recording import reading
from reccli.recording.reading import Recording

DEFAULT_NAME = "recorded"  # of the cassette for requests that name none
FORWARDABLE = [provider.name for provider in providers.PROVIDERS if provider.api]

_NOT_PASSED_ON = re.compile(
    r"host|connection|keep-alive|te|trailer|upgrade|expect|proxy-.*|transfer-encoding|content-length|accept-encoding"
    r"|cookie|origin|referer"  # a browser sends those of this machine
)


def read_upstreams(options: Sequence[str]) -> dict[str, str]:
    """Return the address for each API, given values of the form `[API=]URL`."""
    upstreams: dict[str, str] = {}
    for option in options:
        named = re.fullmatch(r"([\w-]+)=(.*)", option, re.DOTALL)
        api, url = (named[1].lower(), named[2]) if named else (providers.OPENAI.name, option)
        if api not in FORWARDABLE:
            raise ReccliError(f"requests of {api} cannot be forwarded", f"The APIs are {', '.join(FORWARDABLE)}.")
        if api in upstreams:
            raise ReccliError(f"--upstream is given twice for {api}", "Name the other one's API, as in API=URL.")
        upstreams[api] = calls.read_server(url, "--upstream", "The client's own key is passed on.")
    return upstreams


def address_to_upstream(request: HttpRequest, upstreams: Mapping[str, str]) -> HttpRequest:
    """Return a request as it goes to its API's upstream. Raise an error if there is none, so that no key strays."""
    provider = providers.identify(request)
    if provider is None or ".." in unquote(request.url.partition("?")[0]).split("/"):
        raise ReccliError("it is of no API that reccli can tell")
    if provider.api is None:
        raise ReccliError(f"a request of {provider.name} is signed for one host")
    if provider.name not in upstreams:
        raise ReccliError(f"there is no --upstream {provider.name}=URL")
    headers = {name: value for name, value in request.headers.items() if not _NOT_PASSED_ON.fullmatch(name)}
    url = providers.make_url(upstreams[provider.name], provider.api, request.url)
    return request._replace(url=url, headers=headers)


def list_keys(request: HttpRequest) -> list[str]:
    """Return the credentials in a request's headers and URL, each without a scheme such as `Bearer`."""
    values = [value for name, value in request.headers.items() if names.is_private(name, "headers")]
    values += [value for name, value in parse_qsl(request.url.partition("?")[2]) if names.is_private(name)]
    return [value.split()[-1] for value in values if value.strip()]


def make_cassette(path: str, request: HttpRequest, response: HttpResponse, policy: Policy) -> Recording:
    """Return a cassette that holds one exchange, and no credential. Raise `NoResult` if it is not to be stored."""
    keys = [key for key in list_keys(request) if not answers.is_like_a_word(key)]
    address, _, query = request.url.partition("?")
    query = "&".join(pair for pair in query.split("&") if not names.is_private(pair.partition("=")[0]))
    headers = {name: request.headers[name] for name in ("content-type", "content-encoding") if name in request.headers}
    headers |= endpoints.select_features(request.headers)
    kept = request._replace(url=f"{address}?{query}" if query else address, headers=headers)

    item, located = answers.store_and_read(kept, response, keys)
    answers.check_response(response, located)
    patterns = [re.compile(re.escape(key)) for key in keys]
    policy = replace(policy, patterns=[*policy.patterns, *patterns])
    cassette = reading.read(path, new_cassettes.join([item]))
    changes, leftovers = redact.redact(lambda _: policy, cassette)
    if leftovers:
        raise NoResult("a credential could not be taken out of it")
    return reading.read(path, content_of(changes[0]) or b"") if changes else cassette
