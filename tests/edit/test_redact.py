import gzip
import json
import re

import pytest

from reccli import limits
from reccli.errors import ReccliError
from reccli.secrets import redaction
from reccli.secrets.search import Policy
from tests.samples import DIALECTS, RECORDERS
from tests.support import (
    cassette,
    chat,
    chunk,
    completion,
    http,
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

KEY = "sk-proj-" + "a1B2" * 8


def redacted(content, *options, secrets=(KEY,)):
    """Redact, and make sure that no secret is printed or left, and that a second run finds nothing."""
    path = save("a", content)
    found, result = reccli("redact", "--check", *options, path), reccli("redact", *options, path)
    assert found.status == 1
    assert result.status == 0
    assert reccli("redact", "--check", *options, path).status == 0
    visible = (
        found.out + found.err + result.out + result.err + json.dumps(read(path).documents) + path.read_text("latin-1")
    )
    assert [secret for secret in secrets if secret in visible] == []
    return path


@pytest.mark.parametrize("recorder", RECORDERS)
def test_authorization_goes_in_every_recorder(recorder):
    path = redacted(RECORDERS[recorder](sse(chat("Six"))), secrets=["abcdef0123456789"])
    assert "Bearer REDACTED" in read(path).documents[0]["request"]["headers"].values()


def test_headers_cookies_parameters_and_their_echoes():
    entry = interaction(
        {"error": {"message": "Wrong key: hunter2-4567"}, "access_token": "oq7Lm2Zt9"},
        url="https://user:pw9@example.com/v1?alt=sse&key=hunter2-4567",
        request_headers={"x-api-key": ["l3tM31n77"], "Cookie": ["a=biscuit; b=crumb"]},
        headers={"Set-Cookie": ["id=wafer; Path=/"], "x-ratelimit-remaining-tokens": ["99"]},
    )
    path = redacted(cassette(entry), secrets=["hunter2", "oq7Lm2Zt9", "pw9", "l3tM31n77", "biscuit", "crumb", "wafer"])
    (document,) = read(path).documents
    assert document["request"]["url"] == "https://user:REDACTED@example.com/v1?alt=sse&key=REDACTED"
    assert (
        document["response"]["headers"].items()
        >= {"Set-Cookie": "id=REDACTED; Path=/", "x-ratelimit-remaining-tokens": "99"}.items()
    )


@pytest.mark.parametrize("dialect", ["openai-chat", "openai-responses", "cohere-v1"])
def test_a_key_split_over_chunks_in_a_compressed_body(dialect):
    body = gzip.compress(sse(DIALECTS[dialect](["Use ", KEY[:5], KEY[5:22], KEY[22:] + " now"])))
    exchange = only(redacted(http(body), secrets=[KEY[5:22], KEY[22:]]))
    assert exchange.choices[0].text == "Use REDACTED now"
    assert exchange.problems == ()


def with_a_password(value):
    """A conversation that has a value under a secret's name in each of its parts."""
    arguments = json.dumps({"password": value})
    call = {"id": "call_1", "type": "function", "function": {"name": "open_gate", "arguments": arguments}}
    tool = {"type": "function", "function": {"name": "open_gate", "description": f'Try password: "{value}"'}}
    request = prompt(f"Log in at postgres://gate:{value}@db, with api_key='{value}'.", tools=[tool])
    request["messages"] += [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "content": arguments}]
    return cassette(
        interaction(completion(None, tool_calls=[call]), request),
        interaction(sse(chat(arguments[:15], arguments[15:])), request),
    )


@pytest.mark.parametrize("word", ["turnip", "hunter2", "P@ssw0rd123!", "MySuperSecretPassword123", "open sesame"])
def test_in_a_conversation_a_fields_name_proves_nothing(word):
    path = save("a.yaml", with_a_password(word))
    assert reccli("redact", "--hook", path)[:2] == (0, "")
    assert reccli("check", "--select", "credential").status == 0
    assert path.read_bytes() == with_a_password(word)


@pytest.mark.parametrize("value", ["q7Zk2Lw9Rt4V", "9f3b7c1e5a2d8046", "wJalrXUtnFEMIqKbPxRfiCYz"])
def test_a_random_value_in_a_secrets_field_goes_from_a_conversation(value):
    redacted(with_a_password(value), secrets=[value])


def test_a_credential_of_the_exchange_goes_from_its_conversation_and_a_password_goes_outside_one():
    talk = interaction(completion("It is hunter2-4567"), request_headers={"x-api-key": ["hunter2-4567"]})
    login = interaction({"ok": True}, {"password": "turnip"}, url="https://a.example/login")
    redacted(cassette(talk, login), secrets=["hunter2", "turnip"])


def generated(text, ids, **request):
    reply = {"model": "m", "created_at": "x", "response": "Noted.", "done": True, "context": ids}
    return interaction(reply, {"model": "m", "prompt": text, **request}, url="http://localhost/api/generate")


def test_the_token_ids_of_a_conversation_go_with_a_value_that_they_spell():
    turns = [
        generated(f"Use {KEY}", [71, 72]),
        generated("Again", [71, 72, 73], context=[71, 72]),
        generated("Hi", [9]),
    ]
    documents = read(redacted(cassette(*turns))).documents
    assert [each["response"]["body"]["context"] for each in documents] == [[], [], [9]]
    assert documents[1]["request"]["body"]["context"] == []


def test_a_tokenizers_pieces_and_ids_go_with_the_text():
    pieces = [KEY[:20], KEY[20:]]
    reply = {"tokens": [{"id": 71, "piece": piece} for piece in pieces], "token_strs": pieces}
    there = interaction(reply, {"content": KEY}, url="http://localhost/tokenize")
    back = interaction({"content": KEY}, {"tokens": [40517]}, url="http://localhost/detokenize")
    redacted(cassette(there, back), secrets=[*pieces, "40517"])


def test_a_tools_call_is_a_conversation_in_any_request():
    call = {"jsonrpc": "2.0", "method": "tools/call", "params": {"arguments": {"password": "turnip"}}}
    save("a.yaml", cassette(interaction({"jsonrpc": "2.0", "result": {}}, call, url="http://localhost/mcp")))
    assert reccli("redact", "--check").status == 0


def test_only_the_chunks_that_change_lose_their_token_ids():
    events = chat("Use ", KEY[:20], KEY[20:])
    for number, event in enumerate(events):
        event["choices"][0]["token_ids"] = [number]
    events[0]["prompt_token_ids"] = [8]
    body = read(redacted(cassette(interaction(sse(events))))).documents[0]["response"]["body"]
    assert [event["choices"][0]["token_ids"] for event in body] == [[0], [], [], []]
    assert body[0]["prompt_token_ids"] == [8]


def test_a_key_spelled_in_tokens_bytes_or_tool_arguments():
    halves = [KEY[:20], KEY[20:]]
    in_text = chat("Use ", *halves, logprobs=True)
    assert [each.text for each in only(redacted(sse(in_text), secrets=halves)).choices[0].tokens] == ["Use "]
    in_bytes = [chunk("", logprobs=[token(half) | {"token": "?"}]) for half in halves]
    assert only(redacted(sse(in_bytes))).choices[0].tokens == []
    fragments = [{"name": "f", "arguments": '{"k": "' + halves[0]}, {"arguments": halves[1] + '"}'}]
    calls = sse([chunk(tool_calls=[{"index": 0, "function": fragment}]) for fragment in fragments])
    assert only(redacted(calls, secrets=halves)).choices[0].tool_calls[0].arguments == {"k": "REDACTED"}


def test_text_outside_the_exchanges_is_masked():
    redacted(f"# recorded with {KEY}\n".encode() + cassette(interaction(completion("Six"))))
    redacted(http(f": {KEY}\n\n".encode() + sse(chat("Six"))))


def test_a_secret_that_cannot_be_reached_is_named():
    result = reccli("redact", save("a", http(gzip.compress(f": {KEY}\n\n".encode() + sse(chat("Six"))))))
    assert result.status == 1
    assert "a credential remains in response.body" in result.err


def test_a_key_split_over_events_of_an_unknown_type():
    asides = [{"type": "aside.delta", "aside": piece} for piece in ("Use ", KEY[:9], KEY[9:18], KEY[18:])]
    body = sse([*asides, *chat("Six")])
    assert "a secret is in response.body[*].aside" in reccli("check", save("b.sse", body)).out
    redacted(body, secrets=[KEY[9:18], KEY[18:]])


def test_a_secret_that_is_a_key_of_an_object():
    path = redacted(cassette(interaction(completion("Six") | {"spend": {KEY: 3}})))
    assert read(path).documents[0]["response"]["body"]["spend"] == {"REDACTED": 3}


def test_two_secret_keys_of_one_object_do_not_merge():
    path = save("a.yaml", cassette(interaction(completion("Six") | {"spend": {KEY: 3, KEY + "x": 4}})))
    result = reccli("redact", path)
    assert result.status == 1
    assert "remains in response.body.spend" in result.err
    assert KEY not in result.out + result.err
    assert sorted(read(path).documents[0]["response"]["body"]["spend"].values()) == [3, 4]


def test_a_pattern_that_matches_a_number_is_named_and_a_comment_is_still_masked():
    content = cassette(interaction(completion("Six") | {"phone": 5550100123}))
    path = save("a.yaml", b"# ask 5550100999\n" + content)
    result = reccli("redact", "--pattern", r"\b\d{10}\b", path)
    assert result.status == 1
    assert "a credential remains in response.body.phone\n" in result.err
    assert path.read_bytes() == b"# ask XXXXXXXXXX\n" + content


def test_a_pattern_does_not_rename_the_keys_of_the_api():
    path = save("a.yaml", cassette(interaction(completion("The content is private"))))
    assert reccli("redact", "--pattern", "content", path).status == 0
    assert only(path).choices[0].text == "The REDACTED is private"


@pytest.mark.parametrize("length", [40, ord("3"), ord("l")])  # protobuf puts the length right before the key
def test_a_binary_body_keeps_its_length(length):
    def protobuf(text):
        return b"\x0a%c%s\x10\xff\x01" % (len(text), text.encode())

    path = redacted(cassette(interaction(protobuf(KEY.ljust(length, "z")))))
    assert read(path).stored.exchanges[0].response.data == protobuf("X" * length)


def test_patterns_come_from_the_command_line_and_the_settings():
    save("reccli.toml", "redact = ['proj-\\d+']")
    redacted(
        llama_stack(chat("In proj", "-42"), url="https://tides.corp/v1"),
        "--pattern",
        r"\w+\.corp",
        secrets=["tides.corp", "-42"],
    )


def test_a_private_host_goes_without_changing_the_key():
    path = record(llama_stack(chat("Six"), prompt(stream_options={}), url="https://bedrock.corp/v1"))
    reccli("redact", "--pattern", r"bedrock\.corp")
    assert only(path).request.url == "https://REDACTED-bedrock/v1"


def test_ordinary_text_is_left_alone():
    text = "Use the task-oriented-approach-2026 anything; see https://example.com/?key=value."
    headers = {"authorization": ["Bearer <API_KEY>"], "api-key": ["anything"], "x-ratelimit-key": ["demo-model-2026"]}
    path = save("a", cassette(interaction(completion(text + " demo-model-2026"), request_headers=headers)))
    assert reccli("redact", path) == (0, "", "nothing to change\n")


def test_a_pattern_that_backtracks_ends_with_a_message(monkeypatch):
    monkeypatch.setattr(limits, "PATTERN_SECONDS", 0.1)
    policy = Policy(patterns=[re.compile("(a|aa)+$")])
    with pytest.raises(ReccliError, match="a pattern took more than"):
        redaction.redact(lambda _: policy, read(completion("a" * 90 + "!")))


@pytest.mark.parametrize("command", ["redact", "normalize"])
def test_check_names_the_files_that_the_command_then_changes(command):
    save("c/private.yaml", cassette(interaction(completion("Low"), headers={"set-cookie": ["sid=8f3kQ9zLp2Vx7Tn4"]})))
    save("c/clean.yaml", cassette(interaction({"ok": True})))
    before = snapshot()
    checked = reccli(command, "--check", "--json", "c")
    assert (checked.status, snapshot()) == (1, before)
    assert [row["file"] for row in checked.rows] == [row["file"] for row in reccli(command, "--json", "c").rows]
    assert reccli(command, "--check", "c").status == 0
