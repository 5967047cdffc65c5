"""What could pass for a clean reply, and is not one."""

import base64

import pytest

from reccli.errors import NotARecording
from tests.support import cassette, chat, chunk, completion, interaction, jsonl, only, read, sse


def called(*pieces):
    fragments = [{"name": "tides", "arguments": pieces[0]}, *({"arguments": piece} for piece in pieces[1:])]
    return [*(chunk(tool_calls=[{"index": 0, "function": each}]) for each in fragments), chunk(finish="tool_calls")]


@pytest.mark.parametrize(
    ("events", "codes"),
    [
        (chat("At", "At six", "At six or", "At six or so"), ["restated"]),
        (chat("ha", "ha", "ha", "ha", "ha"), []),
        (called('{"a"', '{"a": 1}'), ["bad-arguments"]),
        (called('a": ', "1}"), ["bad-arguments"]),
        ([*called('{"a"')[:-1], chunk(finish="length")], []),
        ([chunk(tool_calls=[{"index": 0, "custom": {"name": "sql", "input": "SELECT 1"}}], finish="tool_calls")], []),
        (called('{"a": "', "{}", '"}'), []),
        (
            [{"candidates": [{"content": {"parts": [{"novel": {"text": "Six"}}]}, "finishReason": "STOP"}]}],
            ["unread-output"],
        ),
        (chat(""), []),
    ],
)
def test_what_is_doubtful_gets_a_warning(events, codes):
    assert [problem.code for problem in only(sse(events)).problems] == codes


def test_a_closing_whole_message_counts_once():
    call = {"function": {"name": "tides", "arguments": "{}"}}
    exchange = only(sse([chunk("Six"), *called("{", "}"), completion("Six", tool_calls=[call])]))
    assert exchange.choices[0].text == "Six"
    assert len(exchange.choices[0].tool_calls) == 1
    assert exchange.problems == ()


@pytest.mark.parametrize("ending", [b'error: {"message": "Full"}\n\n', b'data: {"message": "Full"}\nevent: error\n\n'])
def test_an_error_is_found_however_sse_labels_it(ending):
    assert only(sse([chunk("Six")], done=False) + ending).error.message == "Full"


def test_an_agents_log_is_no_reply():
    with pytest.raises(NotARecording):
        read(jsonl([{"type": "message_start", "message": {"role": "user", "content": []}}, {"type": "agent_end"}]))


def test_a_fallback_names_the_model_and_an_abandoned_call_is_none():
    events = [
        {"type": "message_start", "message": {"type": "message", "model": "big"}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "tool_use", "name": "tides"}},
        {"type": "content_block_stop", "index": 0, "incomplete": True},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "fallback", "to": {"model": "small"}}},
    ]
    exchange = only(sse(events))
    assert exchange.model == "small"
    assert exchange.choices[0].tool_calls == ()


def test_a_search_that_the_client_runs_is_a_tool_call():
    item = {"type": "tool_search_call", "call_id": "c", "execution": "client", "arguments": {"goal": "tides"}}
    assert only({"object": "response", "output": [item]}).choices[0].tool_calls[0].arguments == {"goal": "tides"}


@pytest.mark.parametrize(
    ("model", "headline"), [("pplx-embed-v1", "1 embedding of 8 dimensions"), ("other", "unknown")]
)
def test_bytes_are_taken_for_numbers_only_when_their_kind_is_certain(model, headline):
    body = {"model": model, "data": [{"embedding": base64.b64encode(bytes([1, 2, 3, 4] * 2)).decode()}]}
    assert only(cassette(interaction(body))).summary.headline.startswith(headline)


@pytest.mark.parametrize(
    ("path", "body", "kind", "said"),
    [
        ("images/generations", {"data": [{"url": "https://a.example/1.png"}]}, "images", "1.png"),
        ("audio/speech", b"\xff\xfb" * 8, "speech", "16 bytes"),
        ("audio/transcriptions", {"text": "Low tide"}, "transcription", "Low tide"),
        ("moderations", {"results": [{"categories": {"hate": True}, "category_scores": {}}]}, "moderation", "hate"),
        (
            "threads/t/messages",
            {"object": "thread.message", "role": "user", "content": [{"type": "text", "text": {"value": "Hi"}}]},
            "assistants",
            "user: Hi",
        ),
        (
            "responses/compact",
            {"object": "response.compaction", "output": [{"type": "compaction"}]},
            "compaction",
            "1 item",
        ),
        ("responses/input_tokens", {"input_tokens": 12}, "token-count", "12 tokens"),
    ],
)
def test_other_calls_are_summed_up(path, body, kind, said):
    summary = only(cassette(interaction(body, url=f"https://a.example/v1/{path}"))).summary
    assert summary.kind == kind
    assert said in " ".join([summary.headline, *summary.details])
