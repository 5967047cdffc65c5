"""Every command counts the files that look like recordings but were not read, and calls no valid file broken."""

import json

import pytest

from tests.support import completion, reccli, save

UNREAD = {"verb": {"method": "POST", "path": "/chat"}, "answer": {"status": 200, "text": "Six"}}
FLOW = b"90:7:request;60:7:headers;41:37:13:authorization,17:Bearer Zk3Qm81xLr,]]}}"
COUNT = "2 files look like recordings but were not read"


@pytest.fixture
def folder():
    save("r/read.json", completion("Six"))
    save("r/other.json", UNREAD)
    save("r/chat.mitm", FLOW)
    return "r"


@pytest.mark.parametrize("command", [["show"], ["ls"], ["check"], ["prune"], ["diff", "r"], ["redact"], ["normalize"]])
def test_a_command_ends_with_the_count_and_lists_them_on_request(command, folder):
    result = reccli(*command, folder)
    assert result.status == 0
    assert result.err.splitlines()[-1].startswith(COUNT)
    listed = reccli(*command, folder, "--full").err
    assert listed.count("other.json") == listed.count("chat.mitm") == 1


@pytest.mark.parametrize("command", ["check", "redact"])
def test_the_commands_that_look_for_secrets_name_them_unasked(command, folder):
    assert "chat.mitm" in reccli(command, folder).err


def test_an_unread_file_is_not_counted_as_clean(folder):
    assert "no findings in 1 recording\n" in reccli("check", folder).err


def test_a_command_without_full_says_where_the_list_is(folder):
    assert f"{COUNT} (`reccli ls --full` lists them)" in reccli("replace", "Six", "Ten", folder).err


def test_a_transcript_with_no_http_in_it_is_counted():
    save("a.yaml", "turns:\n- model: demo\n  said: Six\n  usage:\n    output_tokens: 2\n")
    save("prices.yaml", "- model: demo\n  max_output_tokens: 2000\n")
    assert "1 file looks like a recording but was not read" in reccli("ls").err


def test_a_home_made_recording_that_is_cut_short_is_counted():
    save("a.json", json.dumps(UNREAD)[:-9])
    assert "broken JSON" in reccli("ls", "--full").err


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("calls.jsonl", '["create", {"usage": {"input_tokens": 0}, "stop_reason": null}]\n' * 2),
        ("settings.jsonc", '{"object": "chat.completion", // a comment\n "choices": [], "finish_reason": 1}'),
        ("rows.json", '{"id": 1,\n "stop_reason": 1}\n{"id": 2}\n'),
        ("two.yaml", "interactions: []\n---\ninteractions: []\n"),
        ("config.yaml", 'data: {"a": 1}\nother: "finish_reason"\n'),
        ("Cargo.toml", '[[bin]]\nname = "finish_reason"\n'),
        ("spans.json", '[{"http.method": "POST", "http.url": "/chat", "http.status_code": "200"}]'),
        ("values.yaml", "probe:\n  request:\n    method: {{ .Method }}\n    url: {{ .Url\n  response: x"),
    ],
)
def test_a_file_that_is_no_recording_is_passed_over(name, content):
    save(name, content)
    result = reccli("ls")
    assert result.status == 0
    assert result.err == "no recordings found\n"
