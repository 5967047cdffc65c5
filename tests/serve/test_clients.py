"""Each provider's real SDK gets a reply, a stream and the reason for a miss, given only the variables of `--run`."""

import json

import pytest

from reccli.serve.environment import point_at
from tests.samples import DIALECTS
from tests.serve.support import needs_a_fork, served
from tests.support import cassette, completion, interaction, save

pytestmark = needs_a_fork

PIECES = ["Low ", "tide"]
TEXT = "Low tide"


def messages(question):
    return [{"role": "user", "content": question}]


def ask_openai(question, stream):
    import openai

    reply = openai.OpenAI().chat.completions.create(model="m", messages=messages(question), stream=stream)
    return [chunk.choices[0].delta.content for chunk in reply] if stream else [reply.choices[0].message.content]


def ask_anthropic(question, stream):
    import anthropic

    reply = anthropic.Anthropic().messages.create(model="m", max_tokens=9, messages=messages(question), stream=stream)
    if stream:
        return [event.delta.text for event in reply if event.type == "content_block_delta"]
    return [reply.content[0].text]


def ask_gemini(question, stream):
    from google import genai

    with genai.Client() as client:
        if stream:
            return [chunk.text for chunk in client.models.generate_content_stream(model="m", contents=question)]
        return [client.models.generate_content(model="m", contents=question).text]


def ask_ollama(question, stream):
    import ollama

    reply = ollama.Client().chat("m", messages(question), stream=stream)
    return [chunk.message.content for chunk in (reply if stream else [reply])]


def ask_bedrock(question, stream):
    import boto3

    client = boto3.Session().client("bedrock-runtime", "us-east-1")
    request = {"modelId": "m:1", "messages": messages([{"text": question}])}
    if stream:
        events = client.converse_stream(**request)["stream"]
        return [event["contentBlockDelta"]["delta"]["text"] for event in events if "contentBlockDelta" in event]
    return [client.converse(**request)["output"]["message"]["content"][0]["text"]]


def with_role(events):
    return [event | {"message": event["message"] | {"role": "assistant"}} for event in events]


QUESTION = "When is low tide?"
CHAT = {"model": "m", "messages": messages(QUESTION)}
CONTENTS = {"contents": [{"role": "user", "parts": [{"text": QUESTION}]}]}
CONVERSE = {"messages": messages([{"text": QUESTION}])}
# For each SDK: the URL, the request and the reply, first whole and then as a stream's events.
RECORDED = {
    ask_openai: [
        ("/v1/chat/completions", CHAT | {"stream": False}, completion(TEXT)),
        ("/v1/chat/completions", CHAT | {"stream": True}, DIALECTS["openai-chat"](PIECES)),
    ],
    ask_anthropic: [
        (
            "/v1/messages",
            CHAT | {"max_tokens": 9, "stream": False},
            {"type": "message", "role": "assistant", "content": [{"type": "text", "text": TEXT}]},
        ),
        ("/v1/messages", CHAT | {"max_tokens": 9, "stream": True}, DIALECTS["anthropic-messages"](PIECES)),
    ],
    ask_gemini: [
        ("/v1beta/models/m:generateContent", CONTENTS, DIALECTS["gemini"]([TEXT])[0]),
        ("/v1beta/models/m:streamGenerateContent", CONTENTS, DIALECTS["gemini"](PIECES)),
    ],
    ask_ollama: [
        ("/api/chat", CHAT | {"stream": False, "tools": []}, with_role(DIALECTS["ollama"]([TEXT]))[0] | {"done": True}),
        ("/api/chat", CHAT | {"stream": True, "tools": []}, with_role(DIALECTS["ollama"](PIECES))),
    ],
    ask_bedrock: [
        (
            "/model/m%3A1/converse",
            CONVERSE,
            {"output": {"message": {"role": "assistant", "content": [{"text": TEXT}]}}, "stopReason": "end_turn"},
        ),
        ("/model/m%3A1/converse-stream", CONVERSE, DIALECTS["bedrock-converse"](PIECES)),
    ],
}


@pytest.mark.parametrize("ask", RECORDED)
def test_a_reply_a_stream_and_a_miss(ask, monkeypatch):
    entries = []
    for path, request, reply in RECORDED[ask]:
        entry = interaction("", request, url=f"https://api.example.com{path}")
        entry["response"] = {"parsed_body": reply, "status": {"code": 200}}  # so that it must be framed again
        entries.append(entry)
    save("tapes/a.yaml", cassette(*json.loads(json.dumps(entries))))
    with served("tapes") as server:
        for name, value in point_at(f"{server.url}/cassette/a", "127.0.0.1", {}, ()).items():
            monkeypatch.setenv(name, value)
        assert ask(QUESTION, stream=False) == [TEXT]
        assert list(filter(None, ask(QUESTION, stream=True))) == PIECES
        for stream in (False, True):
            with pytest.raises(Exception, match=r"the prompt changed: \W+low\W+ → \W+high"):
                ask("When is high tide?", stream)
        assert server.stop().err.endswith("4 requests: 2 played, 2 missed\n")  # so no SDK tried again
