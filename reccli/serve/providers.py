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
    key_places: Sequence[str] = ()  # the headers and query parameters in which its clients usually send their key
    key_prefixes: tuple[str, ...] = ()

    def is_marked_in(self, request: HttpRequest) -> bool:
        names = {*request.headers, *dict(parse_qsl(request.url.partition("?")[2]))}
        return not names.isdisjoint(self.marks)


BEARER = "authorization"


_OPENAI_RESOURCES = (
    "chat/completions|completions|responses|conversations|embeddings|moderations|audio|images|videos|models|files"
    "|uploads|batches|vector_stores|containers|threads|assistants|fine_tuning|evals|realtime|skills"
)
_OLLAMA_RESOURCES = (
    "chat|generate|embed|embeddings|tags|show|ps|pull|push|create|copy|delete|blobs/.*|version|web_search|web_fetch"
)
_GOOGLE_METHOD = r"([a-z]+[A-Z]\w*|predict|cancel)$"  # unlike the tag in a name such as tiny:8b
_GOOGLE_KEY_PLACES = ("x-goog-api-key", "key")
_GOOGLE_KEY_PREFIXES = ("AIza", "AQ.", "ya29.")
_GOOGLE_MARKS = (*_GOOGLE_KEY_PLACES, "x-goog-api-client")

OPENAI = Provider(
    "openai",
    rf"(/v1)?/({_OPENAI_RESOURCES})(?!.*:{_GOOGLE_METHOD})(/.*)?$",
    {"OPENAI_BASE_URL": "/v1"},
    ["OPENAI_API_KEY"],
    api=endpoints.OPENAI,
    key_places=[BEARER],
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
        ["x-api-key"],
        ("sk-ant-",),
    ),
    Provider(
        "vertex",
        r"/v1\w*/(projects|publishers)/",
        {"GOOGLE_VERTEX_BASE_URL": ""},
        marks=_GOOGLE_MARKS,
        api=Api(""),
        key_places=(*_GOOGLE_KEY_PLACES, BEARER),
        key_prefixes=_GOOGLE_KEY_PREFIXES,
    ),
    Provider(
        "gemini",
        r"(/upload)?(/v1\w*)?/(models|tunedModels|files|cachedContents|batches|interactions)\b",
        {"GOOGLE_GEMINI_BASE_URL": ""},
        ["GEMINI_API_KEY"],
        ["GOOGLE_API_KEY"],
        _GOOGLE_MARKS,
        endpoints.GEMINI,
        _GOOGLE_KEY_PLACES,
        _GOOGLE_KEY_PREFIXES,
    ),
    Provider(
        "azure",
        r"/openai/(?!v1/)",
        {"AZURE_OPENAI_ENDPOINT": ""},
        ["AZURE_OPENAI_API_KEY"],
        ["AZURE_OPENAI_AD_TOKEN"],
        ("api-key", "api-version"),
        Api(""),
        ["api-key"],
    ),
    Provider("ollama", rf"/api/({_OLLAMA_RESOURCES})/?$", {"OLLAMA_HOST": ""}, api=Api(""), key_places=[BEARER]),
    Provider(
        "bedrock",  # its signature covers the host
        r"/model/",
        {"AWS_ENDPOINT_URL_BEDROCK_RUNTIME": "", "ANTHROPIC_BEDROCK_BASE_URL": ""},
        ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"],
        ["AWS_PROFILE", "AWS_BEARER_TOKEN_BEDROCK"],
        ("x-amz-date", "amz-sdk-request"),
        key_prefixes=("ABSK", "bedrock-api-key-", "AKIA", "ASIA"),
    ),
)
# The paths of these SDKs do not tell whose key they carry, so their base URLs name an upstream.
ROUTED_BY_NAME = (
    Provider("groq", "", {"GROQ_BASE_URL": "/to/groq"}, ["GROQ_API_KEY"]),
    Provider("cohere", "", {"CO_API_URL": "/to/cohere"}, ["CO_API_KEY"]),
    Provider("vertex", "", {"ANTHROPIC_VERTEX_BASE_URL": "/to/vertex/v1"}),
    Provider("foundry", "", {"ANTHROPIC_FOUNDRY_BASE_URL": "/to/foundry"}, ["ANTHROPIC_FOUNDRY_API_KEY"]),
)
CLASHING_VARIABLES = ("ANTHROPIC_FOUNDRY_RESOURCE",)  # its SDK refuses to start with both this and a base URL
BY_NAME = {provider.name: provider for provider in PROVIDERS}


def list_candidates(request: HttpRequest) -> list[Provider]:
    """Return the providers whose API has a request's path. If it has some provider's marks, no other counts."""
    marked = [provider for provider in PROVIDERS if provider.is_marked_in(request)]
    return [provider for provider in marked or PROVIDERS if re.match(provider.paths, request.url.partition("?")[0])]


def join_url(server: str, target: str) -> str:
    """Return the address of a client's request on a server, with its path as it is. What both have is not doubled."""
    base = urlsplit(server)
    path, _, query = target.partition("?")
    start = base.path.removesuffix("/v1") if path.startswith("/v1/") else base.path
    if path.startswith(base.path + "/"):
        start = ""
    return urlunsplit(base._replace(path=start + path, query="&".join(filter(None, [base.query, query]))))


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
