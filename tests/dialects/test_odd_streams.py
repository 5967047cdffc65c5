"""What servers really send and SDKs read is sound, and damage that looks much like it is still found."""

import json

import pytest

from tests.samples import DIALECTS
from tests.support import URL, cassette, chunk, interaction, only, prompt, reccli, save, sse

RESUMED = "https://api.example.com/v1/responses/resp_1?stream=true&starting_after=3"


def responses_stream():
    events, items = [{"type": "response.created", "response": {"id": "resp_1"}}], []
    for index, text in enumerate(["Low tide", '{"port": "Oban"}', "At six", '{"port": "Mull"}']):
        place = {"output_index": index, "item_id": f"item_{index}"}
        if text.startswith("{"):
            opened = {"type": "function_call", "id": f"item_{index}", "call_id": f"c{index}", "name": "tides"}
            item, subject, key = opened | {"arguments": text}, "function_call_arguments", "arguments"
        else:
            opened, place["content_index"] = {"type": "message", "id": f"item_{index}"}, 0
            item, subject, key = opened | {"content": [{"type": "output_text", "text": text}]}, "output_text", "text"
        events += [
            {"type": "response.output_item.added", "output_index": index, "item": opened},
            *({"type": f"response.{subject}.delta", **place, "delta": piece} for piece in (text[:3], text[3:])),
            {"type": f"response.{subject}.done", **place, key: text},
            {"type": "response.output_item.done", "output_index": index, "item": item},
        ]
        items.append(item)
    return [*events, {"type": "response.completed", "response": {"status": "completed", "output": items}}]


def anthropic_stream():
    *events, ending, stop = DIALECTS["anthropic-messages"](["Low ", "tide"])
    for index, port in enumerate(["Oban", "Mull"], 1):
        block = {"type": "tool_use", "id": f"c{index}", "name": "tides", "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps({"port": port})}
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events.append({"type": "content_block_delta", "index": index, "delta": delta})
    return [*events, ending, stop]


def read_stream(events, url=URL):
    return only(cassette(interaction(sse(events, done=False), url=url)))


def assert_reads_as(odd, usual, url=URL):
    exchange = read_stream(odd, url)
    assert not exchange.problems
    assert exchange.choices == read_stream(usual).choices


@pytest.mark.parametrize("where", ["", "delta", "done", "start", "added"])
@pytest.mark.parametrize("keys", ["index output_index content_index", "item_id", "index output_index item_id"])
@pytest.mark.parametrize("build", [responses_stream, anthropic_stream])
def test_events_need_no_indexes_or_ids(build, keys, where):
    events = build()
    for event in events:
        for key in keys.split() if event["type"].endswith(where) else ():
            event.pop(key, None)
    assert_reads_as(events, build())


@pytest.mark.parametrize("dialect", ["anthropic-messages", "openai-responses", "bedrock-converse", "cohere-v2"])
def test_a_stream_may_open_twice(dialect):
    events = DIALECTS[dialect](["Low ", "tide"])
    assert_reads_as([events[0], *events], events)


@pytest.mark.parametrize("build", [responses_stream, anthropic_stream])
def test_an_item_may_open_twice(build):
    events = []
    for event in build():
        events += [event] * (2 if event["type"].endswith(("start", "added")) else 1)
    assert_reads_as(events, build())


def test_a_message_that_starts_again_from_the_top_was_cut_short():
    events = anthropic_stream()
    assert_reads_as([*events[:4], events[0], *events[4:]], events)
    assert "cut-short" in [problem.code for problem in read_stream(events[:3] + events).problems]


def test_an_event_may_have_its_type_only_as_its_name():
    body = "".join(f"event: {event.pop('type')}\ndata: {json.dumps(event)}\n\n" for event in anthropic_stream())
    assert only(cassette(interaction(body))).choices == read_stream(anthropic_stream()).choices


@pytest.mark.parametrize("start", range(1, len(responses_stream())))
def test_a_resumed_stream_has_the_whole_reply(start):
    assert_reads_as(responses_stream()[start:], responses_stream(), RESUMED)


def test_a_stream_that_lost_its_start_is_not_taken_for_a_resumed_one():
    assert read_stream(responses_stream()[3:]).problems[0].code == "disagrees"
    events = responses_stream()[3:]
    events[0]["delta"] = " water"
    assert read_stream(events, RESUMED).problems[0].code == "disagrees"


def test_a_resumed_stream_is_edited_in_its_closing_events_too():
    path = save("a.yaml", cassette(interaction(sse(responses_stream()[3:]), {"input": "Hi"}, url=RESUMED)))
    assert reccli("replace", "Low tide", "High water", path).status == 0
    assert (only(path).choices[0].text, only(path).problems) == ("High waterAt six", ())


def test_a_closing_count_of_tokens_ends_a_chat_stream():
    usage = chunk() | {"choices": [], "usage": {"completion_tokens": 1}}
    assert not read_stream([chunk("Six"), None, usage]).problems
    assert read_stream([usage, chunk("Six")]).problems[0].code == "cut-short"


@pytest.mark.parametrize("body", ['[{"field": "port"}] [node=blue]', '{"port"} is not a valid template'])
def test_an_error_in_plain_text_is_no_broken_json(body):
    def with_type(content_type):
        return only(cassette(interaction(body, status=400, headers={"Content-Type": [content_type]})))

    assert (with_type("text/plain").error.message, with_type("text/plain").problems) == (body, ())
    assert with_type("application/json").problems[0].code == "unreadable-event"


@pytest.mark.parametrize(
    ("sent", "is_warned_of"),
    [
        ({"job": {"spec": prompt()}}, True),
        ({"modelId": "demo", "variables": json.dumps({"chat_messages": ["Hi"]})}, True),
        ({"model": "hatchback", "doors": [1, 2]}, False),
    ],
)
def test_an_unread_reply_to_a_model_and_messages_is_warned_of(sent, is_warned_of):
    exchange = only(cassette(interaction({"said": "Six"}, sent, url="https://api.example.com/run")))
    assert (bool(exchange.problems), exchange.is_model_call) == (is_warned_of, False)
