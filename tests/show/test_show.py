import base64
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from rich.cells import cell_len

from tests.rich_samples import ANTHROPIC_REQUEST, ANTHROPIC_STREAM
from tests.support import (
    CAPITAL,
    CASSETTE,
    FIXTURES,
    SKY,
    cassette,
    chat,
    chunk,
    completion,
    http,
    in_terminal,
    interaction,
    llama_stack,
    needs,
    posix_only,
    prompt,
    reccli,
    record,
    run,
    save,
    sse,
    token,
)

HOSTILE = "[/INST] a[i] :smile: \x1b[2J\x9b\u202e"


def test_the_default_view_has_the_header_the_conversation_and_the_reply():
    result = reccli("show", CAPITAL)
    assert result.status == 0
    assert result.err == ""
    expected = ["smollm2-135m-f16", "test_capital_streaming", "chunks", "stop", "What is the capital of France?"]
    for text in [
        *expected,
        "The capital of France is Paris.",
        "mean logprob -0.072",
        "perplexity 1.08",
        "least certain",
    ]:
        assert text in result.out
    assert "\x1b" not in result.out


def test_json_keeps_the_contract():
    call = {"index": 0, "id": "c1", "function": {"name": "search", "arguments": '{"q": NaN}'}}
    events = [
        chunk("Hi", logprobs=[token("Hi", -0.5, [("Yo", float("-inf"))])]),
        chunk(tool_calls=[call], finish="stop"),
    ]
    events[-1]["usage"] = {"prompt_tokens": 12, "completion_tokens": 1}
    (row,) = reccli("show", "--json", save("a", llama_stack(events, test_id=None))).rows
    (choice,) = row["choices"]
    expected = {"file": "a", "exchange": 0, "container": "llama-stack", "dialect": "openai-chat", "kind": "completion"}
    expected |= {
        "test_id": None,
        "model": "demo",
        "streamed": True,
        "usage": {"input": 12, "output": 1, "cached": None, "reasoning": None, "cache_write": None},
    }
    assert row.items() >= (expected | {"error": None, "warnings": []}).items()
    assert choice.items() >= {"index": 0, "text": "Hi", "reasoning": "", "refusal": "", "finish_reason": "stop"}.items()
    assert choice["tool_calls"] == [{"id": "c1", "name": "search", "arguments": {"q": "NaN"}}]
    assert choice["tokens"] == [{"token": "Hi", "logprob": -0.5, "top": [{"token": "Yo", "logprob": "-Infinity"}]}]


def test_text_is_exact_in_a_pipe():
    assert reccli("show", "--text", "-", stdin=sse(chat(HOSTILE, "\r\n\t"))) == (0, HOSTILE + "\r\n\t", "")


def test_tokens_and_chunks_have_a_line_each():
    assert re.search(r'1 +"The" +-0\.1863 +83\.0% .*"Paris" 4\.1%', reccli("show", "--tokens", CAPITAL).out)
    lines = reccli("show", "--chunks", FIXTURES / "http/chat-tool-call.http").out.splitlines()
    assert [line.split()[0] for line in lines[-10:]] == [str(number) for number in range(1, 11)]


def test_timings_read_as_rates():
    assert re.search(
        r"prompt [\d.]+ tokens/s · output [\d.]+ tokens/s · 0 cached",
        reccli("show", FIXTURES / "http/chat-timings.http").out,
    )


def test_long_messages_are_shortened_and_images_never_dumped():
    image = base64.b64encode(bytes(range(255)) * 4).decode()
    content = [
        {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{image}"}},
        {"type": "text", "text": "word " * 300 + "END"},
    ]
    path = save("a", llama_stack(chat("Hi"), prompt(content)))
    short, full = reccli("show", path).out, reccli("show", "--full", path).out
    assert "END" not in short
    assert "--full" in short
    assert "END" in full
    assert "1,020 bytes of image/png" in short
    assert image[:40] not in full


def test_an_unknown_body_is_shown_and_said_to_be_unknown():
    out = reccli("show", save("a", http({"tide": "low"}))).out
    assert "unknown body" in out
    assert '"tide": "low"' in out


def test_exchange_picks_one():
    assert [row["exchange"] for row in reccli("show", "--json", "--exchange", 1, CASSETTE).rows] == [1]
    result = reccli("show", "--exchange", 2, CASSETTE)
    assert result.status == 2
    assert result.out == ""
    assert "numbered 0 to 1" in result.err


def test_one_bad_file_does_not_stop_the_others():
    result = reccli("show", "--json", save("empty", b""), "missing", CAPITAL)
    assert result.status == 2
    assert len(result.rows) == 1
    assert "empty: the file is empty" in result.err
    assert "missing: no such file" in result.err


def test_a_stream_cut_short_is_shown_with_a_warning():
    result = reccli("show", FIXTURES / "edge-cases/truncated-mid-event.sse")
    assert result.status == 0
    assert "Half a" in result.out
    assert "line 5" in result.err


@pytest.mark.parametrize("view", ["--full", "--tokens", "--chunks"])
@posix_only
def test_every_fixture_fits_a_narrow_terminal(view):
    result = in_terminal("show", *([view] if view != "--full" else []), FIXTURES, columns=60, env={"NO_COLOR": "1"})
    assert result.status == 0
    assert "\x1b" not in result.out
    assert [line for line in result.out.split("\n") if cell_len(line) > 60 and not line.startswith("warning")] == []


@posix_only
@pytest.mark.parametrize("view", ["--full", "--tokens", "--chunks", "--text", "--json"])
def test_recorded_text_never_acts_on_a_terminal(view):
    out = in_terminal(
        "show", view, save("a", llama_stack(chat(HOSTILE, logprobs=True), prompt(HOSTILE))), columns=200
    ).out
    assert "[/INST] a[i] :smile:" in out
    assert not re.search("\x1b\\[2J|\x9b|\u202e", out)


@posix_only
def test_tokens_are_coloured_by_probability():
    out = in_terminal("show", save("a", sse([chunk("SureHm", logprobs=[token("Sure", -0.01), token("Hm", -4)])]))).out
    assert "\x1b[32mSure\x1b[0m\x1b[1;31mHm\x1b[0m" in out


@posix_only
def test_only_a_terminal_is_paged():
    pager = {"PAGER": 'sed "s/^/$LESS:/"', "LESS": "FRX"}
    assert "FRX:  What is the capital" in in_terminal("show", CAPITAL, env=pager).out
    assert "FRX:" not in in_terminal("show", "--no-pager", CAPITAL, env=pager).out
    assert "FRX:" not in reccli("show", CAPITAL, env=pager).out
    assert "Paris" in in_terminal("show", CAPITAL, env={"PAGER": "no-such-pager"}).out


def test_a_closed_pipe_is_quiet():
    command = [sys.executable, "-m", "reccli", "show", "--json", save("a", sse(chat(*["word "] * 5000, logprobs=True)))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
        assert process.wait() == 0


def test_html_never_overwrites_a_recording():
    save("a.json", SKY)
    assert reccli("show", "--html", "a.json", SKY).status == 2
    assert Path("a.json").read_bytes() == SKY.read_bytes()


def test_commentary_stands_apart_from_the_answer():
    def said(phase, text):
        return {"type": "message", "phase": phase, "content": [{"type": "output_text", "text": text}]}

    path = save("a", {"object": "response", "output": [said("commentary", "Looking."), said("final_answer", "Six.")]})
    assert "commentary\n  Looking.\n\nreply\n  Six.\n" in reccli("show", path).out
    (choice,) = reccli("show", "--json", path).rows[0]["choices"]
    assert choice["text"] == "Looking.Six."
    assert choice["commentary"] == "Looking."


def test_the_prompt_citations_and_the_providers_tools_are_shown():
    path = save("a", llama_stack(ANTHROPIC_STREAM, ANTHROPIC_REQUEST))
    shown = reccli("show", path).out
    for text in ('→ web_search({"query": "tides"})', "Oban <https://tides.example/oban>", "900 cached", "[error]"):
        assert text in shown
    (row,) = reccli("show", "--json", path).rows
    assert [(message["role"], message["text"]) for message in row["messages"]][::3] == [
        ("system", "Be brief."),
        ("tool", "x"),
    ]
    assert row["usage"]["cached"] == 900
    assert row["choices"][0]["citations"][0]["title"] == "Oban"
    assert row["choices"][0]["notes"] == ["the provider ran web_search"]


def test_a_tests_turns_are_shown_once_and_in_order():
    def call(id_):
        return {"id": id_, "type": "function", "function": {"name": "tides", "arguments": f'{{"try": "{id_}"}}'}}

    result = {"role": "tool", "tool_call_id": "kept", "content": "06:10"}
    messages = [*prompt()["messages"], {"role": "assistant", "tool_calls": [call("kept")]}, result]
    record(llama_stack(completion(None, tool_calls=[call("kept")])))
    record(llama_stack(completion(None, tool_calls=[call("dead")]), prompt(seed=1)))
    record(llama_stack(completion("At ten past six."), {"model": "demo", "messages": messages}))
    out = reccli("show", "--test", "tests/test_tides.py::test_low").out
    wanted = ["abandoned", '"dead"', '→ tides({"try": "kept"})\n  ← 06:10', "At ten past six."]
    assert sorted(wanted, key=out.index) == wanted
    assert out.count("06:10") == 1
    assert out.count("abandoned") == 1
    assert out.count("When is low tide?") == 1


def test_a_cassette_is_found_by_its_test_and_mcp_traffic_is_brief():
    mcp = interaction(
        {"jsonrpc": "2.0", "result": {"tools": []}},
        {"jsonrpc": "2.0", "method": "tools/list"},
        url="https://a.example/mcp",
    )
    save("tests/cassettes/test_a/test_low[1].yaml", cassette(mcp, interaction(completion("Six"))))
    save("tests/test_a.py", "def test_low(): ...")
    assert "· exchange 0: MCP tools/list\n" in reccli("show", "--test", "tests/test_a.py::test_low").out
    assert reccli("show", "--test", "tests/test_a.py::test_high").status == 2


@needs("bash")
def test_curl_is_quoted_and_has_no_credential():
    body = prompt("It's $(touch pwned) `x` \x1b[2J\u202e")
    headers = {"authorization": ["Bearer 8fQz31xLr0Tm"], "content-length": ["9"]}
    path = save("a.yaml", cassette(interaction(completion("Six"), body, request_headers=headers)))
    command = reccli("show", "--curl", path).out
    sent = run("bash", "-c", 'curl() { printf "%s\\n" "$@"; }; ' + command).out.splitlines()
    assert json.loads(sent[-1]) == body
    assert "authorization: Bearer REDACTED" in sent
    assert "\x1b" not in command
    assert json.loads(reccli("show", "--request", path).out) == body


def test_a_curl_command_sends_what_the_sdk_made_of_its_arguments():
    arguments = prompt(extra_body={"top_k": 3}, extra_query={"tier": "low"}, timeout=9)
    path = save("a.json", llama_stack(completion("Six"), arguments, url="http://127.0.0.1:9/v1/v1/chat/completions"))
    sent = shlex.split(reccli("show", "--curl", path).out)
    assert "http://127.0.0.1:9/v1/chat/completions?tier=low" in sent
    assert json.loads(sent[-1]) == prompt(top_k=3)


@pytest.mark.parametrize(
    ("group", "expected"),
    [("tests/test_a.py", ["High", "Low"]), ("tests/test_a.py::TestHigh", ["High"]), ("other/test_a.py", [])],
)
def test_a_module_or_a_class_stands_for_its_tests(group, expected):
    for name, text in {"test_a/TestHigh.test_it": "High", "test_a/test_low": "Low", "test_b/test_low": "No"}.items():
        save(f"tests/cassettes/{name}.yaml", cassette(interaction(completion(text))))
    assert reccli("show", "--text", "--test", group).out.split() == expected
