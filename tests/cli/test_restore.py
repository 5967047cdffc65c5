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
    save,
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
@pytest.mark.parametrize("answer", ["Six", "Ten"])
def test_files_that_share_ids_go_back_together_or_not_at_all(answer, is_left_behind):
    second = two_turns("call_first", "Six")
    commit_all()
    if not is_left_behind:
        second.unlink()
    two_turns("call_second", answer)
    before = changed()
    assert reccli("restore").status == 0
    assert changed() == ([] if answer == "Six" else before)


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
