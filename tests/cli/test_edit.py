import os
import sys
from pathlib import Path

import pytest

from tests.support import (
    CAPITAL,
    CASSETTE,
    FIXTURES,
    only,
    read,
    reccli,
    save,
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
