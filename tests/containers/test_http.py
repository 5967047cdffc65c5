import json

import pytest

from reccli.model import Failure
from tests.support import FIXTURES, chat, completion, http, only, prompt, read, sse

STREAM = sse(chat("Low", " tide."))


def test_requests_pair_with_their_responses():
    request = http(prompt("First"), start="POST /v1/chat/completions HTTP/1.1")
    data = (
        request
        + b"HTTP/1.1 100 Continue\r\n\r\n"
        + http(completion("One"))
        + request
        + http(STREAM, cuts=[9])
        + request
    )
    first, second, third = read(data).exchanges
    assert first.request.body == prompt("First")
    assert first.choices[0].text == "One"
    assert second.choices[0].text == "Low tide."
    assert third.problems[0].message == "the request has no response"


def test_a_body_may_be_dechunked_already():
    exchange = only(b"HTTP/2 200 \r\ntransfer-encoding: chunked\r\ncontent-encoding: gzip\r\n\r\n" + STREAM)
    assert exchange.choices[0].text == "Low tide."
    assert exchange.problems == ()


def test_a_status_line_inside_a_reply_starts_nothing():
    text = "It sends\nHTTP/1.1 200 OK\nfirst."
    assert only(b"HTTP/1.1 200 OK\n\n" + json.dumps(completion(text)).encode()).choices[0].text == text


def test_a_capture_cut_inside_a_chunk_shows_what_arrived():
    data = http(STREAM, cuts=[100, 200])
    exchange = only(data[: data.index(b" tide")])
    assert exchange.choices[0].text == "Low"
    assert "cut-short" in [problem.code for problem in exchange.problems]


def test_wrong_chunk_sizes_are_worked_around_with_a_warning():
    exchange = only(http(STREAM, cuts=[STREAM.index(b"\n\n") + 2]).replace(b"Low", b"Very low"))
    assert exchange.choices[0].text == "Very low tide."
    assert exchange.problems[0].code == "bad-framing"


def test_curls_progress_meter_is_lifted_out_of_an_event():
    exchange = only(FIXTURES / "http/chat-logprobs.curl-v.txt")
    assert exchange.choices == only(FIXTURES / "http/chat-logprobs.http").choices
    assert exchange.container == "curl"
    assert exchange.request.url == "/v1/chat/completions"
    assert exchange.problems == ()


def test_so_is_a_meter_whose_carriage_returns_became_line_feeds():
    resaved = (FIXTURES / "http/chat-logprobs.curl-v.txt").read_text("utf-8")
    assert only(resaved).choices == only(FIXTURES / "http/chat-logprobs.http").choices


def test_curls_closing_note_may_follow_the_body_on_its_line():
    head = b"* Trying ::1...\n> POST /v1/chat HTTP/2\r\n> \r\n* upload sent\n< HTTP/2 200 \r\n< \r\n"
    body = json.dumps(completion("a > b")).encode() + b"* Connection #0 to host localhost left intact\n"
    assert only(head + body).choices[0].text == "a > b"


@pytest.mark.parametrize(
    ("body", "error"),
    [
        ({"error": {"message": "Slow down", "type": "rate_limit"}}, ("Slow down", "rate_limit", 429)),
        ([{"error": {"message": "Slow down", "status": "EXHAUSTED"}}], ("Slow down", "EXHAUSTED", 429)),
        ({"detail": "Slow down"}, ("Slow down", None, 429)),
        ("<html><title>Slow down</title></html>", ("Slow down (an HTML page)", None, 429)),
        (b"", ("no details", None, 429)),
    ],
)
def test_errors_come_in_many_shapes(body, error):
    exchange = only(http(body, start="HTTP/1.1 429 Too Many Requests"))
    assert exchange.kind == "error"
    assert exchange.error == Failure(*error)
    assert exchange.choices == ()
