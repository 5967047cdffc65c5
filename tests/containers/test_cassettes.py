import json

import pytest
import yaml

from reccli.model import Failure
from tests.samples import ANTHROPIC_BATCH, OPENAI_BATCH, RECORDERS, SECRET, aws_frame
from tests.support import URL, cassette, chat, completion, interaction, jsonl, only, prompt, read, sse


@pytest.mark.parametrize("recorder", RECORDERS)
def test_every_recorder_gives_the_same_document(recorder):
    (document,) = read(RECORDERS[recorder](sse(chat("Six.")))).documents
    request, response = document["request"], document["response"]
    assert request["method"].upper() == "POST"
    assert request["url"] == URL
    assert request["body"] == prompt()
    assert SECRET in request["headers"].values()
    assert response["status"] == 200
    assert response["body"] == chat("Six.")


def test_exchanges_are_counted_whatever_they_hold():
    other = interaction({"ok": True}, {"event": "started"}, url="https://telemetry.example.com/ingest")
    exchanges = read(cassette(other, interaction(completion("Six.")))).exchanges
    assert [(exchange.number, exchange.kind, exchange.problems) for exchange in exchanges] == [
        (0, "unknown", ()),
        (1, "completion", ()),
    ]


def test_an_unknown_answer_from_a_generation_url_warns():
    assert only(cassette(interaction({"outputText": "Six."}))).problems[0].code == "unknown-dialect"


def test_a_parsed_body_is_structure():
    entry = interaction(b"")
    entry["response"] = {"parsed_body": completion("no"), "status": {"code": 200}}
    assert only(cassette(entry)).choices[0].text == "no"


def test_yaml_constructs_no_python_object(tmp_path):
    text = cassette(interaction(completion("Six."))) + b"extra: !!python/object/apply:os.mkdir [made]\n"
    assert only(text).choices[0].text == "Six."
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("entry", "kind"),
    [
        ({"direction": "sent", "data": {"type": "hello"}}, "websocket"),
        ({"request_stream": {}, "response_stream": {}}, "grpc"),
    ],
)
def test_look_alikes_are_named_for_what_they_are(entry, kind):
    exchange = only(yaml.safe_dump({"version": 1, "interactions": [entry]}))
    assert exchange.kind == kind
    assert exchange.choices == ()
    assert len(exchange.problems) == 1


def test_httprr_with_converted_line_ends_is_read_with_a_warning():
    exchange = only(RECORDERS["httprr"](sse(chat("Six."))).replace(b"\r\n", b"\n"))
    assert exchange.choices[0].text == "Six."
    assert exchange.problems[0].code == "bad-framing"


def test_an_aws_frame_with_a_wrong_checksum_is_left_out():
    frames = [aws_frame("contentBlockDelta", {"delta": {"text": text}}) for text in ("Low", " tide", ".")]
    exchange = only(b"".join([*frames, aws_frame("messageStop", {"stopReason": "end_turn"})]).replace(b"tide", b"tile"))
    assert exchange.choices[0].text == "Low."
    assert "checksum" in exchange.problems[0].message


def test_an_aws_exception_is_an_error():
    body = aws_frame("contentBlockDelta", {"delta": {"text": "Low"}}) + aws_frame(
        "throttled", {"message": "Wait"}, "exception"
    )
    assert only(body).error == Failure("Wait", "throttled", None)


@pytest.mark.parametrize("results", [OPENAI_BATCH, ANTHROPIC_BATCH])
def test_each_batch_result_is_an_exchange(results):
    answered, failed = read(jsonl(results)).exchanges
    assert answered.container == "batch"
    assert answered.choices[0].text == "Six."
    assert failed.error.message == "Too late"
    assert only(json.dumps(results[0])).choices[0].text == "Six."
