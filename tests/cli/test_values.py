"""get, set, unset and edit."""

import json
import os
import sys
from pathlib import Path

import pytest

from tests.support import (
    CAPITAL,
    CASSETTE,
    FIXTURES,
    chat,
    llama_stack,
    only,
    prompt,
    read,
    reccli,
    record,
    save,
    snapshot,
)


def test_get_addresses_every_container():
    assert reccli("get", "$.request.body.model", CAPITAL).out == '"smollm2-135m-f16"\n'
    assert (
        reccli("get", "-r", "$.response.body[1].choices[0].delta.content", FIXTURES / "http/chat-logprobs.http").out
        == "The\n"
    )
    rows = reccli("get", "--json", "$.request.body.messages[?(@.role == 'assistant')].content", CASSETTE).rows
    assert [(row["exchange"], row["path"]) for row in rows] == [(1, "$.request.body.messages[1].content")]


def test_escapes_in_quoted_keys_and_patterns_mean_what_they_say():
    path = save("a", llama_stack(None, {"top": {"\n": 1, "n": 2}, "list": [{"id": "a1"}, {"id": "ad"}]}))
    assert reccli("get", r"$.request.body.top['\n']", path).out == "1\n"
    assert reccli("get", r"$.request.body.list[?(@.id =~ 'a\d')].id", path).out == '"a1"\n'


@pytest.mark.parametrize("command", [["get"], ["unset"], ["set"]])
def test_no_match_exits_1_and_a_bad_expression_2(command):
    tail = ["1"] * (command == ["set"]) + [save("a", CAPITAL)]
    missing, bad = reccli(*command, "$.nowhere", *tail), reccli(*command, "$.a b", *tail)
    assert (missing.status, bad.status) == (1, 2)
    assert "nothing matches" in missing.err
    assert "bad JSONPath `$.a b`" in bad.err


@pytest.mark.parametrize(
    ("given", "stored"),
    [("[7, 8]", [7, 8]), ("-1", -1), ("two words", "two words"), ('"1"', "1"), ('{"v": 0}', {"v": 0})],
)
def test_a_value_is_json_or_else_a_string(given, stored):
    path = save("a", llama_stack(None, {"v": 1}))
    assert reccli("set", "$..v", given, path).status == 0
    assert json.loads(path.read_bytes())["request"]["body"] == {"v": stored}


def test_a_key_is_added_only_with_create():
    path = save("a", llama_stack(None, {}))
    assert reccli("set", "$.request.body.a.b", "1", path).status == 1
    assert reccli("set", "--create", "$.request.body.a.b", "1", path).status == 0
    assert json.loads(path.read_bytes())["request"]["body"] == {"a": {"b": 1}}


def test_setting_and_setting_back_restores_every_byte():
    path = save("a", CAPITAL)
    reccli("set", "$.request.headers", '{"é": [1e-7]}', path), reccli("set", "$.request.headers", "{}", path)
    assert path.read_bytes() == CAPITAL.read_bytes()


def test_no_change_and_a_dry_run_write_nothing():
    path = save("a", CAPITAL)
    inode = path.stat().st_ino
    assert reccli("set", "$.request.method", "POST", path) == (0, "", "nothing to change\n")
    assert reccli("set", "$.request.method", "PUT", path, "--dry-run").out == "would change a: 1 match\n"
    assert reccli("set", "$.request.method", "PUT", path, "--dryrun").status == 2
    assert (path.stat().st_ino, path.read_bytes()) == (inode, CAPITAL.read_bytes())


def test_a_changed_request_renames_its_file_but_never_over_another():
    old, other = (record(llama_stack(chat("Six"), prompt(seed=seed))) for seed in (1, 2))
    before = snapshot()
    refused = reccli("set", "$.request.body.seed", "2", old)
    assert (refused.status, snapshot()) == (2, before)
    assert other.name in refused.err
    assert reccli("set", "$.request.body.seed", "3", "tests").status == 2  # both would get one name
    assert snapshot() == before
    assert "renamed" in reccli("set", "$.request.body.seed", "3", old).out
    assert (old.exists(), len(snapshot()), reccli("check", "--select", "key-mismatch").status) == (False, 2, 0)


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
    assert (result.status, Path("a").read_text()) == (2, "theirs")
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
    for command in (["edit", "--exchange", 0, "--text", text], ["redact"], ["normalize", "--all"]):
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
