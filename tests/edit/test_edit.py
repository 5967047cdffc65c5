import os
import sys
from pathlib import Path

import pytest

from tests.samples import DIALECTS, RECORDERS
from tests.support import (
    CAPITAL,
    CASSETTE,
    FIXTURES,
    cassette,
    chat,
    completion,
    interaction,
    llama_stack,
    only,
    prompt,
    read,
    reccli,
    save,
    sse,
)


def editor(script):
    save("editor.py", f"import sys, pathlib\npath = pathlib.Path(sys.argv[1])\n{script}\n")
    return {"VISUAL": f'"{sys.executable}" editor.py', "EDITOR": "false"}


def test_edit_opens_the_reply_in_the_editor():
    path = save("a", CAPITAL)
    result = reccli("edit", path, env=editor("path.write_text(path.read_text().replace('Paris', 'Lyon'))"))
    assert "dropped 1 logprob" in result.out
    assert only(path).choices[0].text == "The capital of France is Lyon."


@pytest.mark.parametrize(("script", "status"), [("pass", 0), ("path.write_text('half'); sys.exit(1)", 2)])
def test_an_idle_or_failing_editor_changes_nothing(script, status):
    assert reccli("edit", save("a", CAPITAL), env=editor(script)).status == status
    assert Path("a").read_bytes() == CAPITAL.read_bytes()


def test_a_file_changed_meanwhile_is_left_alone_and_the_text_is_kept():
    result = reccli(
        "edit", save("a", CAPITAL), env=editor("path.write_text('Mine'); pathlib.Path('a').write_text('theirs')")
    )
    assert result.status == 2
    assert Path("a").read_text() == "theirs"
    draft = Path(result.err.split("kept in ")[1].strip())
    assert draft.read_text() == "Mine"
    os.unlink(draft)


def test_edit_wants_to_know_which_reply():
    assert "--exchange" in reccli("edit", save("a", CASSETTE), "--text", "Hi").err
    path = save("b", FIXTURES / "edge-cases/n2-interleaved.sse")
    assert "--choice" in reccli("edit", path, "--text", "Hi").err
    reccli("edit", path, "--choice", 1, "--text", "West breeze")
    assert [choice.text for choice in only(path).choices] == ["East wind", "West breeze"]


@pytest.mark.parametrize("streamed", [True, False])
def test_vcrpy_replays_an_edited_and_redacted_cassette_through_the_openai_client(streamed):
    import openai
    import vcr

    path = save("a.yaml", CASSETTE if streamed else CASSETTE.with_name("two-turns.not-streamed.yaml"))
    text = 'Ça, c\'est "Lyon" 🐙\nSurely.'
    for command in (["edit", "--exchange", 0, "--text", text], ["redact", "-p", "test-key"], ["normalize", "--all"]):
        assert reccli(*command, path).status == 0
    assert b"test-key" not in path.read_bytes()
    request = read(path).documents[0]["request"]
    client = openai.OpenAI(base_url=request["url"].removesuffix("/chat/completions"), api_key="other", max_retries=0)
    with vcr.use_cassette(str(path), record_mode="none", match_on=["method", "uri", "body"]):
        answer = client.chat.completions.create(**request["body"])
        replayed = (
            "".join(part.choices[0].delta.content or "" for part in answer)
            if streamed
            else answer.choices[0].message.content
        )
    assert replayed == text


@pytest.mark.parametrize("recorder", [*RECORDERS, "llama-stack"])
def test_a_stream_is_cut_short_in_a_variant(recorder):
    events = chat("One", " two", " three")
    path = save("a", llama_stack(events) if recorder == "llama-stack" else RECORDERS[recorder](sse(events)))
    before = path.read_bytes()
    assert reccli("edit", path, "--cut-after", 2, "--output", "b").status == 0
    cut = only(Path("b"))
    assert cut.choices[0].text == "One two"
    assert [problem.code for problem in cut.problems] == ["cut-short"]
    assert path.read_bytes() == before
    assert reccli("edit", path, "--cut-after", 1, "--output", "b").status == 2


@pytest.mark.parametrize(
    ("dialect", "kind"),
    [("openai-chat", "rate_limit_error"), ("anthropic-messages", "rate_limit_error"), ("gemini", "RESOURCE_EXHAUSTED")],
)
def test_an_error_takes_the_providers_shape(dialect, kind):
    path = save("a.yaml", cassette(interaction(sse(DIALECTS[dialect](["Six"])))))
    assert reccli("edit", path, "--error", 429).status == 0
    assert only(path).status == 429
    assert only(path).error.type == kind
    assert only(path).choices == ()


def test_a_reply_inside_another_message_is_named():
    judged = prompt("Is this right? Low tide is at six.")
    path = save(
        "a.yaml", cassette(interaction(completion("Low tide is at six.")), interaction(completion("Yes"), judged))
    )
    assert "exchange 1 has the old reply" in reccli("edit", path, "-e", 0, "--text", "At noon.").err


def test_one_of_two_calls_of_a_tool_is_edited_in_every_repeat():
    calls = [
        {
            "type": "function_call",
            "id": f"fc_{n}",
            "call_id": f"call_{n}",
            "name": "tides",
            "arguments": f'{{"n": {n}}}',
        }
        for n in (0, 1)
    ]
    events = []
    for index, call in enumerate(calls):
        place = {"output_index": index, "item_id": call["id"]}
        events += [
            {"type": "response.output_item.added", "output_index": index, "item": call | {"arguments": ""}},
            {"type": "response.function_call_arguments.delta", **place, "delta": call["arguments"]},
            {"type": "response.output_item.done", "output_index": index, "item": call},
        ]
    events.append(
        {"type": "response.completed", "response": {"object": "response", "status": "completed", "output": calls}}
    )
    path = save("a.sse", sse(events))
    assert reccli("edit", path, "--name", "almanac").status == 2
    assert reccli("edit", path, "--call", 1, "--name", "almanac", "--arguments", '{"n": 7}').status == 0
    assert [(call.name, call.arguments) for call in only(path).choices[0].tool_calls] == [
        ("tides", {"n": 0}),
        ("almanac", {"n": 7}),
    ]
    assert path.read_text().count("almanac") == 3
    assert path.read_text().count("7}") == 3


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize(("status", "message"), [(429, "Too Many Requests"), (599, "Server error")])
def test_every_dialects_error_reads_back_with_its_message(dialect, status, message):
    path = save("a.yaml", cassette(interaction(sse(DIALECTS[dialect](["Six"])))))
    assert reccli("edit", path, "--error", status).status == 0
    assert {(each.error.status, each.error.message) for each in read(path).exchanges} == {(status, message)}


@pytest.mark.parametrize(("dialect", "action"), [("bedrock-converse", "converse"), ("anthropic-messages", "invoke")])
def test_bedrock_names_its_exception_whichever_model_answers(dialect, action):
    url = f"https://bedrock.example.com/model/m/{action}"
    path = save("a.yaml", cassette(interaction(sse(DIALECTS[dialect](["Six"])), url=url)))
    for status, exception in ((429, "ThrottlingException"), (403, "AccessDeniedException")):
        assert reccli("edit", path, "-e", 0, "--error", status).status == 0
        assert {each.headers["x-amzn-ErrorType"] for each in read(path).exchanges} == {exception}
    assert [each["response"]["body"] for each in read(path).documents] == [{"message": "Forbidden"}]
