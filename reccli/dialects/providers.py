"""The providers whose SDKs `serve` knows: how to point each SDK at a server, and how to tell its requests."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit, urlunsplit

from reccli.dialects import endpoints
from reccli.dialects.endpoints import Api
from reccli.model.http import HttpRequest


class Provider(NamedTuple):
    name: str
    paths: str  # a pattern for the start of its paths
    url_variables: Mapping[str, str]  # each with what follows the server's address
    key_variables: Sequence[str] = ()  # the SDK needs these to start
    other_logins: Sequence[str] = ()  # variables that make a key needless
    marks: Sequence[str] = ()  # headers and query parameters that only its clients send
    api: Api | None = None  # None if its requests cannot be forwarded


_OPENAI_RESOURCES = (
    "chat/completions|completions|responses|conversations|embeddings|moderations|audio|images|videos|models|files"
    "|uploads|batches|vector_stores|containers|threads|assistants|fine_tuning|evals|realtime"
)
_GOOGLE_MARKS = ("x-goog-api-key", "x-goog-api-client", "key")

OPENAI = Provider(
    "openai",
    rf"(/v1)?/({_OPENAI_RESOURCES})(/[^:]*|/ft:.*)?$",
    {"OPENAI_BASE_URL": "/v1"},
    ["OPENAI_API_KEY"],
    api=endpoints.OPENAI,
)
# A request with no marks is of the first provider whose paths it fits.
PROVIDERS = (
    OPENAI,
    Provider(
        "anthropic",
        r"(/v1)?/(messages|complete|models|files|skills)(/[^:]*)?$",
        {"ANTHROPIC_BASE_URL": ""},
        ["ANTHROPIC_API_KEY"],
        ["ANTHROPIC_AUTH_TOKEN"],
        ("x-api-key", "anthropic-version"),
        endpoints.ANTHROPIC,
    ),
    Provider(
        "vertex",
        r"/v1\w*/(projects|publishers)/",
        {"GOOGLE_VERTEX_BASE_URL": ""},
        marks=_GOOGLE_MARKS,
        api=Api(""),
    ),
    Provider(
        "gemini",
        r"(/upload)?(/v1\w*)?/(models|tunedModels|files|cachedContents|batches|interactions)\b",
        {"GOOGLE_GEMINI_BASE_URL": ""},
        ["GEMINI_API_KEY"],
        ["GOOGLE_API_KEY"],
        _GOOGLE_MARKS,
        endpoints.GEMINI,
    ),
    Provider(
        "azure",
        r"/openai/(?!v1/)",
        {"AZURE_OPENAI_ENDPOINT": ""},
        ["AZURE_OPENAI_API_KEY"],
        ["AZURE_OPENAI_AD_TOKEN"],
        ("api-key", "api-version"),
        Api(""),
    ),
    Provider("ollama", r"/api/(?!v1/)", {"OLLAMA_HOST": ""}, api=Api("")),
    Provider(
        "bedrock",  # its signature covers the host
        r"/model/",
        {"AWS_ENDPOINT_URL_BEDROCK_RUNTIME": "", "ANTHROPIC_BEDROCK_BASE_URL": ""},
        ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"],
        ["AWS_PROFILE", "AWS_BEARER_TOKEN_BEDROCK"],
        ("x-amz-date", "amz-sdk-request"),
    ),
)


def identify(request: HttpRequest) -> Provider | None:
    """Return the provider that a request is for. Return None if it is unknown, or if its path and its key disagree."""
    path, _, query = request.url.partition("?")
    names = {*request.headers, *dict(parse_qsl(query))}
    marked = [provider for provider in PROVIDERS if not names.isdisjoint(provider.marks)]
    return next((provider for provider in marked or PROVIDERS if re.match(provider.paths, path)), None)


def make_url(server: str, api: Api, target: str) -> str:
    """Return the address of a client's request on a server. A version in the server's path replaces the client's."""
    base = urlsplit(server)
    path, _, query = target.partition("?")
    version = endpoints.VERSION.match(path)
    if endpoints.VERSION.search(base.path):
        path = path[version.end() if version else 0 :]
    elif not endpoints.VERSION.search(path):
        path = api.version + path
    first_step = "/" + path.split("/")[1]  # the server may be given with it, as in http://localhost:11434/api
    query = "&".join(filter(None, [base.query, query]))
    return urlunsplit(base._replace(path=base.path.removesuffix(first_step) + path, query=query))
