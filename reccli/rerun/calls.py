"""Turns recorded exchanges into the requests that go to the user's server, or says why one does not."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field

from reccli.dialects import endpoints, following, side_effects
from reccli.dialects.endpoints import Api
from reccli.dialects.following import TokenIds
from reccli.model import Exchange, Json, Request, Usage
from reccli.model.http import HttpRequest
from reccli.model.origin import BodyEdit, Origin, Setup
from reccli.recording.exchanges import LocatedExchange
from reccli.recording.reading import Recording
from reccli.requests.identity import RequestIdentity
from reccli.rerun import body_edits
from reccli.secrets.scrubber import Scrubber
from reccli.wire import json_text
from reccli.wire.patches import identical

DIGEST_LENGTH = 20


@dataclass(frozen=True)
class Question:
    """A request to send. Equal ones have one digest, and go once."""

    request: HttpRequest  # without the key
    api: Api
    model: str
    digest: str
    lot: str  # its place in a sample, which is the same whichever model is asked
    scrubber: Scrubber  # for what comes back
    to_follow: TokenIds = field(default_factory=list)
    had_a_credential: bool = False
    edits: frozenset[BodyEdit] = frozenset()  # those that found a place in it


@dataclass(frozen=True)
class Call:
    """A recorded exchange, with its question or else the reason why it is passed over."""

    file: str
    number: int
    origin: Origin | None  # if it is itself a result
    usage: Usage | None
    is_model_call: bool
    question: Question | None = None
    passed_over: str | None = None


def list_calls(setup: Setup, scrubber: Scrubber, recording: Recording) -> list[Call]:
    calls, knowing = [], scrubber.with_secrets_of(recording)
    for located in recording.located:
        exchange = located.exchange
        found = _make_question(recording.request_as_sent(exchange), located, setup, knowing)
        question, reason = (None, found) if isinstance(found, str) else (found, None)
        is_model_call = exchange.is_model_call or question is not None
        calls.append(
            Call(exchange.file, exchange.number, exchange.origin, exchange.usage, is_model_call, question, reason)
        )
    return calls


def _make_question(request: Request, located: LocatedExchange, setup: Setup, scrubber: Scrubber) -> Question | str:
    """Return the question that a recorded request becomes, or the reason why it is passed over."""
    exchange, url = located.exchange, request.url or ""
    endpoint = endpoints.find_endpoint(url, request.body) if request.method in (None, "POST") else None
    if endpoint is None:
        return _explain_other_request(exchange)
    if exchange.is_scored:
        return "its reply is another model's, which was only scored"

    clean = scrubber.clean_request(request, is_wary=False).body
    if clean is None:
        return "a credential cannot be taken out of it"
    model = setup.model or request.model or ""
    body = endpoints.with_model(endpoint, clean, model, was_streamed=exchange.streamed)
    if setup.logprobs is not None and endpoint.with_logprobs:
        body = endpoint.with_logprobs(body, setup.logprobs)
    body, edits = body_edits.apply_all(setup.edits, body)
    if reason := side_effects.find_obstacle(body):
        return reason
    to_follow = []
    if setup.follow:
        to_follow = following.read_token_ids(located.stored.response.events) if endpoint.can_follow else []
        if reason := following.find_obstacle(exchange, to_follow):
            return reason
        body = following.with_grammar(body, to_follow)

    address = endpoints.make_url(setup.server, endpoint, model, url)
    headers = endpoints.make_headers(endpoint, request.headers)
    return Question(
        HttpRequest("POST", address, headers, json_text.dump(json_text.finite(body))),
        endpoint.api,
        model if endpoint.has_model_in_path else str(body.get("model") or ""),
        digest=identify(address, headers, json_text.finite(body)),
        lot=_hash(request.body),
        scrubber=scrubber,
        to_follow=to_follow,
        had_a_credential=not identical(clean, request.body),
        edits=edits,
    )


def _explain_other_request(exchange: Exchange) -> str:
    if not exchange.is_model_call:
        return (
            "it is no model call" if exchange.kind in ("unknown", "error") else f"it is no model call ({exchange.kind})"
        )
    if exchange.request.body is None:
        return "its request was not recorded"
    if not exchange.request.url:
        return "it has no URL, and its request and reply do not show the endpoint"
    if exchange.kind in ("completion", "error"):
        return "it is not an HTTP request of an API that rerun speaks"
    return f"rerun does not send its kind ({exchange.kind})"


def identify(url: str, headers: Mapping[str, Json], body: Json) -> str:
    """Return a digest that requests to one server share if they are the same, and ask for the same features."""
    identity = RequestIdentity("POST", url, body)
    return _hash([identity.digest().hex(), url, endpoints.select_features(headers)])[:DIGEST_LENGTH]


def _hash(value: Json) -> str:
    text = json_text.readable(value, sort_keys=True)
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()
