"""Which responses are stored, and how long a server asks its client to wait."""

import json

import pytest

from reccli.live.client import Client, UnreachableError, make_tls_context, read_retry_after
from reccli.live.responses import FatalError, NoResultError, RetryableError, check_response, store_and_read
from reccli.model.http import HttpRequest, HttpResponse
from reccli.project.settings import SettingsFinder
from reccli.secrets.scrubber import make_scrubber
from tests.support import completion, prompt

JSON = {"content-type": "application/json"}
SSE = {"content-type": "text/event-stream"}
PAGE = b"<!DOCTYPE html><title>Sign in</title>"


def post(path, body):
    return HttpRequest("POST", f"http://127.0.0.1{path}", JSON, json.dumps(body).encode())


CHAT = post("/v1/chat/completions", prompt("Tide?"))
GEMINI = post("/v1beta/models/m:generateContent", {"contents": [{"parts": [{"text": "Tide?"}]}]})
OTHER_API = post("/v7/talk", prompt("Tide?"))
COUNT = post("/v1/messages/count_tokens", prompt("Tide?"))
GET = HttpRequest("GET", "http://127.0.0.1/v1/batches/b1", {}, b"")


def response(body, status=200, headers=JSON):
    return HttpResponse(status, "", headers, body if isinstance(body, bytes) else json.dumps(body).encode())


def error(message, status=400, **more):
    return response({"error": {"message": message, **more}}, status)


def check(request, got):
    cassette = store_and_read("c.yaml", request, got, make_scrubber(SettingsFinder().for_file("c.yaml")))
    check_response(got, cassette.located[0])
    return cassette.exchanges[0]


@pytest.mark.parametrize(
    ("request_", "got"),
    [
        (CHAT, response(completion(""))),
        (CHAT, response(completion("Your credit balance is too low."))),
        (CHAT, error("Invalid schema for function 'billing': tools[0].billing is no object")),
        (CHAT, error("The prompt exceeds the context window")),
        (CHAT, response(b"Failed to deserialize the body", 422, {"content-type": "text/plain"})),
        (CHAT, response(b"messages must not be empty", 400, {"content-type": "text/plain"})),
        (GEMINI, response({"promptFeedback": {"blockReason": "SAFETY"}, "modelVersion": "m"})),
        (OTHER_API, response({"said": "Low."})),
        (COUNT, response({"input_tokens": 5})),
        (GET, response({"id": "b1", "status": "failed", "error": {"message": "Line 3 is broken."}, "done": True})),
        (GET, response(b"", 204, {})),
        (GET, response(PAGE, 200, {"content-type": "text/html", "content-disposition": "attachment"})),
    ],
)
def test_an_answer_to_this_request_is_stored(request_, got):
    assert check(request_, got).status == got.status


@pytest.mark.parametrize(
    ("request_", "got"),
    [
        *((request, response(PAGE, 200, {"content-type": "text/html"})) for request in (CHAT, OTHER_API, GET)),
        *((request, response(b"")) for request in (CHAT, OTHER_API)),
        *((request, response(b": ping\n\n", 200, SSE)) for request in (CHAT, OTHER_API, GET)),
        (CHAT, response(b"404 page not found", 404, {"content-type": "text/plain"})),
        (CHAT, response(b"The endpoint is offline.", 404, {"content-type": "text/plain"})),
        (CHAT, response(b"Client sent an HTTP request to an HTTPS server.", 400, {})),
        *((request, error("No.", 200)) for request in (CHAT, GET)),
        (CHAT, response({"status": "ok"})),
        (CHAT, response(PAGE, 413, {"content-type": "text/html"})),
        (CHAT, response(b"", 404, {})),
        (CHAT, error("upstream connect error or reset before headers")),
        (CHAT, error("Your credit balance is too low.", 200, code=400)),
    ],
)
def test_trouble_with_a_gateway_or_the_account_is_not_stored(request_, got):
    with pytest.raises(NoResultError):
        check(request_, got)


@pytest.mark.parametrize(
    "got",
    [
        error("Your credit balance is too low. Add credits."),
        error("No.", 429, type="insufficient_quota"),
        error("Insufficient Balance", 402),
        error("This organization has been disabled."),
        error("You exceeded your quota.", 429, details=[{"quotaId": "RequestsPerDayPerModel"}, {"retryDelay": "9s"}]),
    ],
)
def test_an_exhausted_account_is_fatal(got):
    with pytest.raises(FatalError):
        check(CHAT, got)


@pytest.mark.parametrize(
    "got",
    [
        error("You exceeded your current quota, please check your billing.", 429, details=[{"retryDelay": "9s"}]),
        error("Quota exceeded for example.com/requests_per_minute.", 429),
        error("Rate limit reached. Add a payment method to raise it.", 429),
    ],
)
def test_a_quota_by_the_minute_passes(got):
    with pytest.raises(RetryableError):
        check(CHAT, got)


@pytest.mark.parametrize(
    ("headers", "body", "seconds"),
    [
        ({"retry-after-ms": "250", "retry-after": "1"}, b"", 0.25),
        ({"retry-after-ms": "soon", "retry-after": "2"}, b"", 2),
        ({}, b'{"error": {"details": [{"retryDelay": "1.5s"}]}}', 1.5),
        ({"retry-after": "nan"}, b"", 0),
        ({"retry-after": "-3"}, b"", 0),
    ],
)
def test_the_wait_that_a_server_asks_for(headers, body, seconds):
    assert read_retry_after(response(body, 429, headers)) == seconds


@pytest.mark.parametrize(("name", "value"), [("ALL_PROXY", "gopher://me:pw@127.0.0.1:9"), ("NO_PROXY", "[::1]")])
def test_a_proxy_variable_that_cannot_be_used_is_named_except_for_loopback(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    tls = make_tls_context("http:")
    Client("http://127.0.0.1:9", tls, 1).close()
    with pytest.raises(UnreachableError, match=name) as raised:
        Client("http://models.invalid", tls, 1)  # making a client connects to nothing
    assert "pw" not in raised.value.explanation
