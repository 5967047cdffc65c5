import shlex

import pytest

from tests.support import (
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
    snapshot,
    sse,
)


def answered(text, run, request=None, **options):
    return cassette(interaction(completion(text) | {"id": f"chatcmpl-9xQ4rT7w{run}"}, request, **options))


def changed():
    return git("status", "--porcelain", "--untracked-files=all").splitlines()


def test_only_what_changed_in_noise_goes_back():
    save("noise.yaml", answered("Six", 1))
    save("real.yaml", answered("Six", 1))
    commit_all()
    save("noise.yaml", answered("Six", 2))
    save("real.yaml", answered("Ten", 3))
    planned = reccli("restore", "--dry-run")
    assert planned.out == "would change noise.yaml: discards new ids\n"
    assert len(changed()) == 2
    assert "went from" in reccli("restore").err
    assert changed() == [" M real.yaml"]


KEY = {"request_headers": {"authorization": ["Bearer 8fQz31xLr0Tm"]}}


@pytest.mark.parametrize(
    ("old", "new", "code", "reason"),
    [
        ({}, {}, "assert id == 'chatcmpl-9xQ4rT7w2'", "test_a.py quotes"),
        ({}, {"request": prompt(stream_options={"include_usage": True})}, "", "a request changed"),
        (KEY, {"request_headers": {"authorization": ["Bearer REDACTED"]}}, "", "bring back a credential"),
    ],
)
def test_noise_that_something_depends_on_stays(old, new, code, reason):
    save("a.yaml", answered("Six", 1, **old))
    save("test_a.py", code)
    commit_all()
    save("a.yaml", answered("Six", 2, **new))
    assert reason in reccli("restore").err
    assert changed() == [" M a.yaml"]


def two_turns(call_id, answer):
    call = {"id": call_id, "type": "function", "function": {"name": "tides", "arguments": "{}"}}
    messages = [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": call_id, "content": "6"}]
    record(llama_stack(completion(None, tool_calls=[call])))
    return record(llama_stack(completion(answer), {"messages": prompt()["messages"] + messages}))


@pytest.mark.parametrize("is_left_behind", [True, False])
def test_a_file_stays_if_a_new_file_quotes_its_ids(is_left_behind):
    second = two_turns("call_first", "Six")
    commit_all()
    if not is_left_behind:
        second.unlink()
    two_turns("call_second", "Six")
    before = snapshot()
    result = reccli("restore")
    assert result.status == 0
    assert "shares its ids" in result.err
    assert snapshot() == before


@pytest.mark.parametrize("answer", ["Six", "Ten"])
def test_files_that_share_ids_go_back_together_or_not_at_all(answer):
    def record_both(call_id, answer):
        call = {"id": call_id, "type": "function", "function": {"name": "tides", "arguments": "{}"}}
        messages = [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": call_id}]
        save("first.yaml", cassette(interaction(completion(None, tool_calls=[call]))))
        save("second.yaml", cassette(interaction(completion(answer), {"messages": messages})))

    record_both("call_first", "Six")
    commit_all()
    record_both("call_second", answer)
    before = changed()
    assert reccli("restore", "first.yaml").status == 0
    assert changed() == ([] if answer == "Six" else before)


def test_nothing_is_deleted_or_renamed():
    kept = record(llama_stack(completion("Six")))
    renamed = record(llama_stack(completion("Ten"), prompt("And high tide?")))
    commit_all()
    save(kept.with_name("0" * 64 + ".json"), kept.read_bytes())
    renamed.rename(renamed.with_name("1" * 64 + ".json"))
    before = snapshot()
    assert reccli("restore") == (0, "", "nothing to change\n")
    assert snapshot() == before


def test_a_redaction_is_not_undone():
    save("a.yaml", answered("Six", 1, headers={"via": ["1.1 gate7.corp"]}))
    commit_all()
    reccli("redact", "--pattern", "gate7")
    assert "that would undo a redaction" in reccli("restore").err
    assert changed() == [" M a.yaml"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"interactions:", b"# Six is right in winter\ninteractions:"),
        (b"method: POST", b"method: POST  # not GET"),
        (b"version: 1", b"version: 1\nreviewed: by the harbour master"),
    ],
)
def test_a_comment_is_not_discarded(old, new):
    save("a.yaml", answered("Six", 1))
    commit_all()
    save("a.yaml", answered("Six", 2).replace(old, new))
    assert "that would discard a comment" in reccli("restore").err
    assert changed() == [" M a.yaml"]


def test_old_comments_and_hash_signs_in_a_reply_do_not_keep_a_file():
    save("a.yaml", b"# Six is right\n" + answered("At # six", 1))
    commit_all()
    save("a.yaml", b"# Six is right\n" + answered("At # six", 22222, headers={"date": ["Mon # 1"]}))
    reccli("restore")
    assert changed() == []


@pytest.mark.parametrize(
    "setting",
    [["core.autocrlf", "true"], ["filter.shift.clean", "tr a-z b-za", "filter.shift.smudge", "tr b-za a-z"]],
    ids=["line ends", "a filter"],
)
def test_a_file_is_put_back_as_a_checkout_writes_it(setting):
    path = save("a.yaml", answered("Six", 1))
    save(".gitattributes", "*.yaml filter=shift")
    git("init", "-q")
    for name, value in zip(setting[::2], setting[1::2], strict=True):
        git("config", name, value)
    commit_all()
    path.unlink()
    git("checkout", "-q", path)
    checked_out = path.read_bytes()
    save(path, answered("Six", 2))
    reccli("restore")
    assert path.read_bytes() == checked_out
    assert changed() == []


def test_the_printed_command_brings_back_what_was_discarded():
    for name in ("one/a b.yaml", "two/b.yaml", "real.yaml"):
        save(name, answered("Six", 1))
    commit_all()
    for name, text in (("one/a b.yaml", "Six"), ("two/b.yaml", "Six"), ("real.yaml", "Ten")):
        save(name, answered(text, 2))
    before, status = snapshot(), changed()
    result = reccli("restore", ".", "../two", cwd="one")
    assert changed() == [" M real.yaml"]
    assert run(*shlex.split(result.err.rpartition("run: ")[2]), cwd="one").status == 0
    assert snapshot() == before
    assert changed() == status


def test_a_stream_is_not_swapped_for_a_whole_reply():
    save("a.yaml", cassette(interaction(completion("Six"))))
    commit_all()
    save("a.yaml", cassette(interaction(sse(chat("Six")))))
    (comparison,) = reccli("diff", "--git", "HEAD", "--json").rows
    assert comparison["same"]
    assert comparison["not_compared"] == []
    reccli("restore")
    assert changed() == [" M a.yaml"]


def test_a_file_stays_if_some_of_its_fields_could_not_be_compared():
    save("a.yaml", cassette(interaction(completion("Six"))))
    commit_all()
    in_another_api = {"object": "text_completion", "model": "demo", "verdict": "unsafe"}
    in_another_api["choices"] = [{"index": 0, "text": "Six", "finish_reason": "stop"}]
    save("a.yaml", cassette(interaction(in_another_api)))
    (comparison,) = reccli("diff", "--git", "HEAD", "--json").rows
    assert comparison["same"]
    assert comparison["not_compared"] == ["verdict"]
    reccli("restore")
    assert changed() == [" M a.yaml"]
