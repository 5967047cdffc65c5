"""What `serve` sends for a recorded response."""

import gzip
import json
import time
from pathlib import Path

import pytest

from reccli.serve.playback import make_playback
from tests.samples import DIALECTS, FRAMINGS, PACKINGS, RECORDERS
from tests.serve.support import CHAT, needs_a_fork, served, tape
from tests.support import (
    as_bytes,
    cassette,
    chat,
    completion,
    interaction,
    llama_stack,
    only,
    prompt,
    read,
    reccli,
    record,
    save,
    snapshot,
    sse,
    token,
)

pytestmark = needs_a_fork

STREAM = sse(chat("Low ", "tide ", "at six"))


def test_every_recorder_that_holds_requests_is_served_byte_for_byte():
    for name, wrap in RECORDERS.items():
        save(f"tapes/{name}.rec", wrap(STREAM))
    before = snapshot()
    with served("tapes") as server:
        for name in RECORDERS:
            request = only(Path(f"tapes/{name}.rec")).request
            answer = server.ask(request.body, name=name)
            assert (answer.status, answer.body, answer.is_cut) == (200, STREAM, False), name
    assert snapshot() == before


def test_a_packed_body_goes_out_unpacked_and_without_the_headers_of_another_connection():
    stale = ["Content-Encoding", "Transfer-Encoding", "Set-Cookie", "Location", "Access-Control-Allow-Origin", "Date"]
    headers = {name: ["gzip"] for name in stale} | {"X-Request-Id": ["r1"], "Bad Name": ["a"], "X-Bad": ["a\r\nb: c"]}
    for name, pack in PACKINGS.items():
        save(f"tapes/{name}.yaml", cassette(interaction(pack(STREAM), headers=headers)))
    with served("tapes") as server:
        for name in PACKINGS:
            answer = server.ask(name=name)
            assert answer.body == STREAM, name
            expected = {"x-request-id": "r1", "content-type": "text/event-stream", "content-length": str(len(STREAM))}
            assert answer.headers == expected


def test_a_downloaded_archive_stays_packed():
    archive = gzip.compress(b"some,table\n" * 9)
    assert make_playback(*located(cassette(interaction(archive, url="https://a.example/table.gz")))).body == archive


def located(content):
    recording = read(content)
    return recording, recording.located[0]


@pytest.mark.parametrize(
    ("dialect", "path", "content_type", "start"),
    [
        ("openai-chat", CHAT, "text/event-stream", b'data: {"id"'),
        ("openai-responses", "/v1/responses", "text/event-stream", b"event: response."),
        ("anthropic-messages", "/v1/messages", "text/event-stream", b"event: message_start\ndata: {"),
        ("anthropic-messages", "/model/m/invoke-with-response-stream", "application/vnd.amazon.eventstream", b"\0"),
        ("bedrock-converse", "/model/m/converse-stream", "application/vnd.amazon.eventstream", b"\0"),
        ("gemini", "/v1/models/m:streamGenerateContent?alt=sse", "text/event-stream", b"data: {"),
        ("gemini", "/v1/models/m:streamGenerateContent", "application/json", b"[{"),
        ("ollama", "/api/chat", "application/x-ndjson", b'{"model"'),
    ],
)
def test_stored_events_are_framed_as_their_api_sends_them(dialect, path, content_type, start):
    events = DIALECTS[dialect](["Low ", "tide"])
    playback = make_playback(*located(llama_stack(events, url=f"https://api.example.com{path}")))
    assert (playback.headers["content-type"], playback.is_cut) == (content_type, False)
    assert playback.body.startswith(start)
    assert playback.body.endswith(b"data: [DONE]\n\n") == (dialect == "openai-chat")
    assert read(cassette(interaction(playback.body))).documents[0]["response"]["body"] == events


def test_an_infinite_logprob_does_not_become_null():
    reply = completion("a") | {"logprobs": [token("a", float("-inf"))]}
    assert json.loads(make_playback(*located(llama_stack(reply))).body) == reply


def test_an_sdks_arguments_and_results_are_put_back_on_the_wire():
    record(llama_stack(completion("Six"), prompt(extra_body={"top_k": 3}, extra_query={"v": "2"}, timeout=9)))
    models = llama_stack([{"id": "demo", "object": "model"}], {}, url="http://h/v1/v1/models", is_streaming=False)
    save("tests/recordings/models.json", models)
    failed = record(llama_stack(completion("Never"), prompt("Fail")))
    assert reccli("edit", failed, "--error", 404).status == 0
    with served("tests") as server:
        assert server.ask(prompt(top_k=3), CHAT + "?v=2").text == "Six"
        assert server.ask(path="/v1/models", method="GET").json["data"] == [{"id": "demo", "object": "model"}]
        error = server.ask(prompt("Fail"))
        assert (error.status, list(error.json), "message" in error.json["error"]) == (404, ["error"], True)
        assert server.ask(prompt(top_k=3, seed=1), CHAT + "?v=2").text.splitlines()[0].endswith(": `seed` added")


@pytest.mark.parametrize("stored", [cassette(interaction(STREAM)), llama_stack(chat("Low ", "tide ", "at six"))])
def test_a_stream_that_edit_cut_ends_abruptly(stored):
    assert reccli("edit", save("tapes/a", stored), "--cut-after", 2).status == 0
    with served("tapes") as server:
        answer = server.ask()
    assert (answer.is_cut, answer.body.count(b"data: "), b"[DONE]" in answer.body) == (True, 2, False)


def test_a_transient_error_comes_once():
    assert reccli("edit", tape("a", "Six"), "--error", 429, "--transient").status == 0
    with served("tapes") as server:
        assert [server.ask().status for _ in range(3)] == [429, 200, 200]


@pytest.mark.parametrize("framing", ["sse", "sse with CRLF", "json lines", "aws invoke"])
def test_pace_sends_each_event_apart(framing):
    stream = FRAMINGS[framing](DIALECTS["anthropic-messages"](["Low ", "tide"]))
    count = len(read(stream).documents[0]["response"]["body"]) + framing.startswith("sse")
    save("tapes/a.yaml", cassette(interaction(stream)))
    with served("tapes", "--pace", 0.02) as server, server.connect() as connection:
        start = time.monotonic()
        connection.request("POST", CHAT, as_bytes(prompt()))
        chunks = list(iter(connection.getresponse().read1, b""))
    assert time.monotonic() - start >= 0.02 * (count - 1)
    assert (len(chunks), b"".join(chunks)) == (count, stream)


def test_a_stream_is_framed_again_for_a_client_that_asks_for_the_other_framing():
    events, path = DIALECTS["gemini"](["Low ", "tide"]), "/v1beta/models/m:streamGenerateContent"
    save("tapes/array.yaml", cassette(interaction(events, url=f"https://h{path}")))
    save("tapes/sse.yaml", cassette(interaction(sse(events, done=False), url=f"https://h{path}?alt=sse")))
    with served("tapes") as server:
        assert server.ask(path=path, name="array").body == as_bytes(events)
        assert server.ask(path=path, name="sse").json == events
        asked = server.ask(path=f"{path}?alt=sse", name="array")
    assert asked.headers["content-type"] == "text/event-stream"
    assert [json.loads(line[6:]) for line in asked.body.split(b"\n\n")[:-1]] == events


def test_at_start_it_says_what_it_cannot_serve():
    tape("good", "Six")
    save("tapes/bare.sse", STREAM)
    save("tapes/damaged.yaml", cassette(interaction(STREAM)).replace(b"method: POST", b"method: [POST"))
    save("tapes/sdk.json", llama_stack(DIALECTS["gemini"](["a"]), url="https://h/generate_content_stream"))
    with served("tapes") as server:
        assert "sdk.json holds it, but the response is an SDK's or" in server.ask(path="/generate_content_stream").text
        assert "bare.sse cannot be served, since the request was not recorded" in server.ask(name="bare").text
        result = server.stop()
    assert (result.status, result.out) == (0, server.url + "\n")
    assert result.err.startswith("serving 1 exchange in 1 file\n")
    assert "cannot serve 1 exchange: the request was not recorded as HTTP\n  tapes/bare.sse\n" in result.err
    assert "warning: cannot serve tapes/damaged.yaml:" in result.err


def test_a_request_is_not_answered_from_a_place_that_now_holds_another():
    entries = [interaction(completion(text), prompt(text)) for text in ("one", "two")]
    save("tapes/a.yaml", cassette(*entries))
    with served("tapes") as server:
        save("tapes/a.yaml", cassette(entries[1], entries[0]))
        answer = server.ask(prompt("one"))
    assert answer.text == "one"
