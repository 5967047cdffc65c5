"""Replays what `edit --error` writes through each provider's real SDK, with its default retries."""

import json
import time

import pytest
import vcr
import yaml

from tests.samples import RECORDERS
from tests.support import cassette, completion, interaction, llama_stack, read, reccli, save

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:cohere")

HOST = "http://127.0.0.1:9"
ASKED = [{"role": "user", "content": "When?"}]


def ask_openai():
    import openai

    client = openai.OpenAI(api_key="x", base_url=f"{HOST}/v1")
    return client.chat.completions.create(model="m", messages=ASKED).choices[0].message.content


def ask_anthropic():
    import anthropic

    client = anthropic.Anthropic(api_key="x", base_url=HOST)
    return client.messages.create(model="m", max_tokens=9, messages=ASKED).content[0].text


def ask_bedrock():
    import botocore.session

    keys = {"aws_access_key_id": "x", "aws_secret_access_key": "x"}
    client = botocore.session.get_session().create_client("bedrock-runtime", "us-east-1", endpoint_url=HOST, **keys)
    reply = client.converse(modelId="m", messages=[{"role": "user", "content": [{"text": "When?"}]}])
    return reply["output"]["message"]["content"][0]["text"]


def ask_cohere():
    import cohere

    return cohere.ClientV2("x", base_url=HOST).chat(model="m", messages=ASKED).message.content[0].text


def ask_gemini():
    from google import genai

    with genai.Client(api_key="x", http_options={"base_url": HOST, "api_version": "v1beta"}) as client:
        return client.models.generate_content(model="m", contents="When?").text


def ask_ollama():
    import ollama

    return ollama.Client(HOST).chat("m", ASKED).message.content


BLOCKS = {"role": "assistant", "content": [{"type": "text", "text": "Six"}]}
REPLIES = {
    ask_openai: ("/v1/chat/completions", completion("Six")),
    ask_anthropic: ("/v1/messages", {"type": "message", **BLOCKS, "stop_reason": "end_turn"}),
    ask_bedrock: (
        "/model/m/converse",
        {"output": {"message": {"role": "assistant", "content": [{"text": "Six"}]}}, "stopReason": "end_turn"},
    ),
    ask_cohere: ("/v2/chat", {"id": "1", "message": BLOCKS, "finish_reason": "COMPLETE"}),
    ask_gemini: (
        "/v1beta/models/m:generateContent",
        {"candidates": [{"content": {"parts": [{"text": "Six"}]}, "finishReason": "STOP"}]},
    ),
    ask_ollama: ("/api/chat", {"model": "m", "message": {"role": "assistant", "content": "Six"}, "done": True}),
}


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)


def two_calls(ask):
    path, reply = REPLIES[ask]
    call = json.dumps(interaction(reply, url=HOST + path, headers={"Content-Type": ["application/json"]}))
    return save("a.yaml", cassette(json.loads(call), json.loads(call)))


def status_of(error):
    if isinstance(getattr(error, "response", None), dict):
        return error.response["ResponseMetadata"]["HTTPStatusCode"]
    return getattr(error, "status_code", None) or error.code


@pytest.mark.parametrize("status", [400, 429, 500])
@pytest.mark.parametrize("ask", REPLIES)
def test_the_sdk_raises_the_error_and_the_next_call_gets_its_own_reply(ask, status):
    path = two_calls(ask)
    assert reccli("edit", path, "-e", 0, "--error", status).status == 0
    with vcr.use_cassette(str(path), record_mode="none") as played:
        with pytest.raises(Exception) as raised:  # noqa: PT011  (each SDK has its own)
            ask()
        assert status_of(raised.value) == status
        assert ask() == "Six"
        assert played.all_played


@pytest.mark.parametrize("ask", [ask_openai, ask_anthropic, ask_bedrock, ask_cohere])
def test_the_sdks_retry_succeeds_after_a_transient_error(ask):
    path = two_calls(ask)
    assert reccli("edit", path, "-e", 0, "--error", 503, "--transient").status == 0
    with vcr.use_cassette(str(path), record_mode="none") as played:
        assert ask() == "Six"
        assert played.play_count == 2


def test_botocores_legacy_mode_gets_the_error_five_times(monkeypatch):
    monkeypatch.setenv("AWS_RETRY_MODE", "legacy")
    path = two_calls(ask_bedrock)
    assert "5 times" in reccli("edit", path, "-e", 1, "--error", 429).out
    with vcr.use_cassette(str(path), record_mode="none"):
        ask_bedrock()
        with pytest.raises(Exception, match="ThrottlingException"):
            ask_bedrock()


@pytest.mark.parametrize("options", [[], ["--transient"]])
def test_the_same_error_twice_equals_once(options):
    path = two_calls(ask_bedrock)
    reccli("edit", path, "-e", 0, "--error", 429, *options)
    once = path.read_bytes()
    assert reccli("edit", path, "-e", 0, "--error", 429, *options).status == 0
    assert path.read_bytes() == once


def test_a_transient_error_only_adds_lines_even_with_anchors():
    first = interaction(completion("Six"))
    text = yaml.safe_dump({"interactions": [first, interaction(completion("Ten")) | {"request": first["request"]}]})
    assert "&id001" in text
    path = save("a.yaml", text)
    assert reccli("edit", path, "-e", 0, "--error", 429, "--transient").status == 0
    assert [each.status for each in read(path).exchanges] == [429, 200, 200]
    assert path.read_text().endswith(text[text.rindex("- request:") :])


def test_a_transient_error_is_refused_where_no_retry_would_get_the_reply():
    same_every_time = save("a.json", llama_stack(completion("Six")))
    no_reply = save("b.yaml", cassette(interaction({"error": {"message": "No"}}, status=500)))
    assert "same response" in reccli("edit", same_every_time, "--error", 429, "--transient").err
    assert "no reply" in reccli("edit", no_reply, "--error", 429, "--transient").err


PLAY_EACH_ONCE = ("vcrpy", "cassetter", "ruby-vcr", "go-vcr", "nock", "test-proxy", "langchain")


@pytest.mark.parametrize("recorder", [name for name in RECORDERS if name.startswith(PLAY_EACH_ONCE)])
def test_each_recorder_keeps_the_reply_behind_a_transient_error(recorder):
    path = save("a", RECORDERS[recorder](json.dumps(completion("Six")).encode()))
    before = read(path).documents
    assert reccli("edit", path, "--error", 503, "--transient").status == 0
    assert read(path).exchanges[0].error.status == 503
    assert read(path).documents[1:] == before
