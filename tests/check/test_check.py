"""check, rekey and mv."""

from pathlib import Path

import pytest

from reccli.containers.llama_stack import keys
from tests.support import (
    CAPITAL,
    CASSETTE,
    cassette,
    chat,
    commit_all,
    completion,
    git,
    interaction,
    llama_stack,
    prompt,
    reccli,
    record,
    run,
    save,
    sse,
)


def codes(*arguments):
    return {(Path(row["file"]).name[:4], row["code"]) for row in reccli("check", "--json", *arguments).rows}


def test_each_fault_has_its_code():
    record(llama_stack(chat("Fine")))
    reccli("normalize")
    assert reccli("check") == (0, "", "no findings in 1 recording\n")
    stray = record(llama_stack(None, prompt("Lost")), "elsewhere").name[:4]
    save(f"tests/recordings/{'0' * 64}.json", llama_stack(None))
    save("torn.json", CAPITAL.read_bytes()[:300])
    save("half.sse", sse(chat("Half", id="rec-000000000000")[:1], done=False).replace(b"1700000000", b"0"))
    save("open.yaml", CASSETTE.read_bytes().replace(b"test-key", b"8fQz31xL"))
    expected = {("0000", "key-mismatch"), (stray, "unreachable"), ("torn", "unreadable"), ("half", "cut-short")}
    assert codes() == expected | {("open", "credential")}
    assert codes("--ignore", "credential,not-normalized") == expected
    assert codes("--select", "credential") == {("open", "credential")}
    assert reccli("check").status == 1
    assert reccli("check", "--select", "typo").status == 2
    assert "8fQz31xL" not in reccli("check").out
    save("reccli.toml", 'check-select = ["unreachable"]\nshared-folders = ["elsewhere"]')
    assert codes() == set()


def test_an_older_scheme_is_named_and_short_names_use_the_first():
    document = llama_stack(None, prompt("score: 0.5"))
    save(f"tests/recordings/{keys.key(document, keys.FIRST)}.json", document)
    save(f"tests/recordings/{keys.key(document, keys.PROJECT_ID)}.json", document)
    (row,) = reccli("check", "--json").rows
    assert "older scheme (v4" in row["message"]


def test_cassettes_are_held_to_normal_ids_only_where_that_is_asked_for():
    path = save("a.yaml", cassette(interaction(completion("Six") | {"id": "chatcmpl-9xQ4rT7w"})))
    assert reccli("check").status == reccli("check", "--hook", path).status == 0
    assert reccli("check", "--select", "not-normalized").status == 1
    save("reccli.toml", 'normalize = ["*.yaml"]')
    assert reccli("check").status == reccli("check", "--hook", path).status == 1


BAD_CALL = {"id": "c", "function": {"name": "tides", "arguments": 'port": "Brest"}'}}


@pytest.mark.parametrize(
    ("code", "entry"),
    [
        ("unauthorized", interaction({"error": {"message": "Wrong key"}}, status=401)),
        ("unauthorized", interaction(b"Forbidden", status=403)),
        ("unauthorized", interaction({"error": {"message": "API key not valid."}}, status=400)),
        ("unauthorized", interaction({"error": "Incorrect API key provided: a***z."}, status=400)),
        ("bad-arguments", interaction(completion(None, tool_calls=[BAD_CALL]))),
    ],
)
def test_a_new_code_is_a_warning_until_it_is_named(code, entry):
    save("a.yaml", cassette(entry))
    plain = reccli("check")
    assert plain.status == 0
    assert f"a.yaml: {code} (warning): " in plain.out
    assert plain.err == f"1 warning: 1 {code}\n"
    assert [row["warning"] for row in reccli("check", "--json").rows] == [True]
    assert reccli("check", "--select", code).status == 1
    save("reccli.toml", f'check-select = ["{code}"]')
    assert reccli("check").status == 1
    reccli("check", "--write-baseline")
    assert reccli("check")[:2] == (0, "")


@pytest.mark.parametrize(
    ("entry", "is_warned_of"),
    [
        (interaction(b"", {"logs": []}, url="https://a.example/listener/invoke_raw", status=202), False),
        (interaction({"ok": True}, {"spans": []}, url="https://a.example/v1/messages"), False),
        (interaction(sse([{"result": {}}]), {"jsonrpc": "2.0", "method": "ping"}, url="https://a.example/mcp"), False),
        (interaction({"novel": "Six"}), True),
        (interaction(b""), True),
        (interaction(sse([{"novel": "Six"}]), {"query": "Tide?"}, url="https://a.example/ask"), True),
    ],
)
def test_only_a_call_of_a_model_is_expected_to_have_a_reply(entry, is_warned_of):
    assert ("no reply could be read" in reccli("show", save("a.yaml", cassette(entry))).err) == is_warned_of


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_a_baseline_in_a_merge_conflict_is_named_and_mended(style):
    def accept_a_torn_file(name):
        save(f"{name}/torn.json", CAPITAL.read_bytes()[:300])
        reccli("check", "--write-baseline")
        commit_all()

    save("reccli.toml", "")
    accept_a_torn_file("a")
    git("checkout", "-qb", "other")
    accept_a_torn_file("b")
    git("checkout", "-q", "-")
    accept_a_torn_file("c")
    identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
    assert "CONFLICT" in run("git", *identity, "-c", f"merge.conflictStyle={style}", "merge", "other").out
    result = reccli("check")
    assert result.status == 2
    assert "the baseline has a merge conflict" in result.err
    assert reccli("check", "--write-baseline", "a").status == 0
    assert reccli("check").status == 0
