"""The endpoints at which a model only answers, so that a request to one can be sent again without changing anything."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple
from urllib.parse import parse_qsl, quote, urlencode, urlsplit, urlunsplit

from reccli.model import Json
from reccli.wire.patches import lookup

VERSION = re.compile(r"/v\d+[\w-]*(?=/|$)")
_FRAMING_PARAMETERS = (("alt", "sse"), ("beta", "true"))  # all other parameters of a recorded URL stay behind
_FEATURE_HEADERS = ("anthropic-version", "anthropic-beta", "openai-beta")  # and so do all other headers


class Api(NamedTuple):
    version: str  # the first step of its paths
    key_header: str = "authorization"
    key_prefix: str = "Bearer "
    headers: Mapping[str, str] = {}

    def authorize(self, key: str) -> dict[str, str]:
        return {self.key_header: self.key_prefix + key}


OPENAI = Api("/v1")
ANTHROPIC = Api("/v1", "x-api-key", "", {"anthropic-version": "2023-06-01"})
GEMINI = Api("/v1beta", "x-goog-api-key", "")
OLLAMA = Api("/api")


def _with_switch_and_count(body: dict[str, Json], count: int) -> dict[str, Json]:
    return body | {"logprobs": True, "top_logprobs": count}


def _with_count(body: dict[str, Json], count: int) -> dict[str, Json]:
    return body | {"logprobs": count}


def _with_included_logprobs(body: dict[str, Json], count: int) -> dict[str, Json]:
    included = [name for name in body.get("include") or () if name != "message.output_text.logprobs"]
    return body | {"top_logprobs": count, "include": [*included, "message.output_text.logprobs"]}


def _with_configured_logprobs(body: dict[str, Json], count: int) -> dict[str, Json]:
    name = "generation_config" if "generation_config" in body else "generationConfig"
    settings = {key: value for key, value in (body.get(name) or {}).items() if key != "response_logprobs"}
    return body | {name: settings | {"responseLogprobs": True, "logprobs": count}}


class Endpoint(NamedTuple):
    api: Api
    path: str  # after the version
    prompt_key: str  # which a request to it has, unlike one to a path that only ends alike
    with_logprobs: Callable[[dict[str, Json], int], dict[str, Json]] | None = None
    can_follow: bool = False

    @property
    def has_model_in_path(self) -> bool:
        return "{model}" in self.path

    def ends(self, path: str) -> bool:
        ending = self.path.removeprefix("/models/{model}")
        return path.endswith(OLLAMA.version + ending if self.api is OLLAMA else ending)


ENDPOINTS = (
    Endpoint(OPENAI, "/chat/completions", "messages", _with_switch_and_count, can_follow=True),
    Endpoint(OPENAI, "/completions", "prompt", _with_count, can_follow=True),
    Endpoint(OPENAI, "/responses", "input", _with_included_logprobs),
    Endpoint(OLLAMA, "/chat", "messages", _with_switch_and_count),
    Endpoint(OLLAMA, "/generate", "prompt", _with_switch_and_count),
    Endpoint(OLLAMA, "/embed", "input"),
    Endpoint(OLLAMA, "/embeddings", "prompt"),
    Endpoint(OPENAI, "/embeddings", "input"),
    Endpoint(ANTHROPIC, "/messages", "messages"),
    Endpoint(GEMINI, "/models/{model}:generateContent", "contents", _with_configured_logprobs),
    Endpoint(GEMINI, "/models/{model}:streamGenerateContent", "contents", _with_configured_logprobs),
    Endpoint(GEMINI, "/models/{model}:embedContent", "content"),
    Endpoint(GEMINI, "/interactions", "input"),
)


def find_endpoint(url: str, body: Json) -> Endpoint | None:
    path = url.partition("#")[0].partition("?")[0].rstrip("/")
    return next((each for each in ENDPOINTS if each.ends(path) and lookup(body, each.prompt_key) is not None), None)


def asks_a_model(url: str, body: Json) -> bool:
    """Tell whether a request is to one of the endpoints, or is shaped like a chat request to some other API."""
    is_like_a_chat = lookup(body, "model") is not None and lookup(body, "messages") is not None
    return is_like_a_chat or find_endpoint(url, body) is not None


def with_model(endpoint: Endpoint, body: dict[str, Json], model: str, *, was_streamed: bool) -> dict[str, Json]:
    """Return a request's body as it goes to another model."""
    if endpoint.api is OLLAMA and endpoint.with_logprobs and not was_streamed:
        body = {"stream": False} | body  # its SDK says so for the caller, since the server would stream
    if not endpoint.has_model_in_path:
        return body | {"model": model} if model else body
    return body | {"model": f"models/{model.removeprefix('models/')}"} if "model" in body else body


def make_headers(endpoint: Endpoint, recorded: Mapping[str, Json]) -> dict[str, str]:
    return {"content-type": "application/json", **endpoint.api.headers, **select_features(recorded)}


def select_features(recorded: Mapping[str, Json]) -> dict[str, str]:
    """Return the headers that choose an API's version or features."""
    headers = {}
    for name, value in recorded.items():
        text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
        if name.lower() in _FEATURE_HEADERS and re.fullmatch(r"[\w,=. -]*\d[\w,=.-]*", text, re.ASCII):
            headers[name.lower()] = text.strip()
    return headers


def make_url(server: str, endpoint: Endpoint, model: str, recorded_url: str) -> str:
    """Return an endpoint's address on a server. A server whose path has a version of its own gets no other."""
    base = urlsplit(server)
    path = base.path
    if not VERSION.search(path):
        path = path.removesuffix(OLLAMA.version) if endpoint.api is OLLAMA else path
        path += endpoint.api.version
    path += endpoint.path.replace("{model}", quote(model.removeprefix("models/"), safe=""))
    recorded = parse_qsl(recorded_url.partition("?")[2])
    framing = urlencode([pair for pair in recorded if pair in _FRAMING_PARAMETERS])
    return urlunsplit(base._replace(path=path, query="&".join(filter(None, [base.query, framing]))))
