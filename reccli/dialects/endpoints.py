"""The endpoints at which a model only answers, so that a request to one can be sent again without changing anything."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple
from urllib.parse import parse_qsl, quote, urlencode, urlsplit, urlunsplit

from reccli.dialects import (
    anthropic,
    gemini,
    gemini_interactions,
    ollama,
    openai_chat,
    openai_completions,
    openai_responses,
)
from reccli.model import Exchange, Json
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
    dialect: str | None = None  # of its replies, if they are completions

    @property
    def has_model_in_path(self) -> bool:
        return "{model}" in self.path

    def ends(self, path: str) -> bool:
        ending = self.path.removeprefix("/models/{model}")
        return path.endswith(OLLAMA.version + ending if self.api is OLLAMA else ending)


ENDPOINTS = (
    Endpoint(
        OPENAI, "/chat/completions", "messages", _with_switch_and_count, can_follow=True, dialect=openai_chat.NAME
    ),
    Endpoint(OPENAI, "/completions", "prompt", _with_count, can_follow=True, dialect=openai_completions.NAME),
    Endpoint(OPENAI, "/responses", "input", _with_included_logprobs, dialect=openai_responses.NAME),
    Endpoint(OLLAMA, "/chat", "messages", _with_switch_and_count, dialect=ollama.NAME),
    Endpoint(OLLAMA, "/generate", "prompt", _with_switch_and_count, dialect=ollama.NAME),
    Endpoint(OLLAMA, "/embed", "input"),
    Endpoint(OLLAMA, "/embeddings", "prompt"),
    Endpoint(OPENAI, "/embeddings", "input"),
    Endpoint(ANTHROPIC, "/messages", "messages", dialect=anthropic.NAME),
    Endpoint(GEMINI, "/models/{model}:generateContent", "contents", _with_configured_logprobs, dialect=gemini.NAME),
    Endpoint(
        GEMINI, "/models/{model}:streamGenerateContent", "contents", _with_configured_logprobs, dialect=gemini.NAME
    ),
    Endpoint(GEMINI, "/models/{model}:embedContent", "content"),
    Endpoint(GEMINI, "/interactions", "input", dialect=gemini_interactions.NAME),
)


def find_endpoint(url: str, body: Json) -> Endpoint | None:
    path = url.partition("#")[0].partition("?")[0].rstrip("/")
    return next((each for each in ENDPOINTS if each.ends(path) and lookup(body, each.prompt_key) is not None), None)


def infer_path(exchange: Exchange, response_body: Json) -> str | None:
    """Return the path of a request that was logged without one, if both it and its reply are of one endpoint."""
    body = exchange.request.body
    if exchange.kind == "embeddings":
        is_openais = lookup(response_body, "data", 0, "embedding") is not None and lookup(body, "input") is not None
        return f"{OPENAI.version}/embeddings" if is_openais else None
    for endpoint in ENDPOINTS:
        if not endpoint.dialect or endpoint.dialect != exchange.dialect or lookup(body, endpoint.prompt_key) is None:
            continue
        if endpoint.has_model_in_path and exchange.streamed != (":stream" in endpoint.path):
            continue
        model = exchange.request.model or (exchange.model if endpoint.has_model_in_path else None)
        if model and _is_in_the_dialect(exchange, endpoint):
            return endpoint.api.version + endpoint.path.replace(
                "{model}", quote(model.removeprefix("models/"), safe="")
            )
    return None


def _is_in_the_dialect(exchange: Exchange, endpoint: Endpoint) -> bool:
    """Tell whether a request fits an endpoint. A gateway may log a request to one API with the reply of another."""
    body = exchange.request.body
    if endpoint.prompt_key != "messages":
        return "messages" not in body
    if not isinstance(body["messages"], list):
        return False
    if endpoint.api is ANTHROPIC:
        has_own_roles = all(lookup(turn, "role") in ("user", "assistant") for turn in body["messages"])
        return has_own_roles and lookup(body, "tools", 0, "function") is None
    return exchange.prompt.dialect in (openai_chat.NAME, endpoint.dialect)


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
