"""`why` and `adopt`, on traces that are written here."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from reccli.containers.llama_stack import keys
from reccli.evidence.runs import traces
from reccli.evidence.runs.plays import Plays
from reccli.model.sent import SentRequest
from tests.samples import WHOLE
from tests.suites import PYTEST
from tests.support import (
    FIXTURES,
    URL,
    cassette,
    commit_all,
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
)

TEST = "tests/test_tides.py::test_low"
TOOLS = [{"type": "function", "function": {"name": "tides"}}]
CALL = {"id": "call_1", "type": "function", "function": {"name": "tides", "arguments": "{}"}}


def miss(body):
    return SentRequest("miss", TEST, "POST", URL, body, key=keys.key(llama_stack(None, body)))


def traced(*requests, opened=(), cassettes=None):
    digests = {name: traces.digest(data) for name, data in snapshot().items()}
    names = {Path(path).as_posix() for path in opened}
    save("t.json", traces.dump(traces.Trace(digests, names, {}, [], {}, list(requests), cassettes or {})))


def why():
    return reccli("why", "--trace", "t.json", "--json").rows


def adopt(*options):
    return reccli("adopt", "--trace", "t.json", *options)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"model": "other"}, "another model"),
        ({"stream": True}, "streaming"),
        ({"logprobs": True}, "does not fit `logprobs`"),
        ({"n": 2}, "does not fit `n`"),
        ({"stream_options": {"include_usage": True}}, "does not fit `stream_options.include_usage`"),
        ({"tool_choice": "none"}, "does not fit `tool_choice`"),
        ({"tools": []}, "no longer offered"),
    ],
)
def test_what_the_reply_cannot_answer_is_never_adopted(change, reason):
    record(llama_stack(completion(None, tool_calls=[CALL]), prompt(tools=TOOLS)))
    traced(miss(prompt(tools=TOOLS) | change))
    before = snapshot()
    result = adopt("--prompts")
    assert result.status == 1
    assert reason in result.err
    assert snapshot() == before
    assert "Only a new recording" in reccli("why", "--trace", "t.json").out


def test_the_nearest_is_chosen_and_a_tie_is_never_adopted():
    far, near = (record(llama_stack(completion("Six"), prompt(**more))) for more in ({"top_p": 1}, {"seed": 1}))
    traced(miss(prompt(seed=1, user="a")))
    (row,) = why()
    assert row["nearest"]["file"] == str(near)
    assert row["changes"] == [{"path": "parameters.user", "field": "user", "a": None, "b": "a"}]
    traced(miss(prompt()))
    assert len(why()[0]["equally_near"]) == 1
    assert "equally near" in adopt().err
    assert far.exists()


def test_it_says_when_nothing_is_near():
    record(llama_stack(completion("Six")))
    record(llama_stack(completion("Noon"), prompt("And high tide?")))
    traced(miss(prompt("Name three fish of the North Sea")))
    assert [(row["nearest"], row["cause"]) for row in why()] == [(None, "no recording is near")]


def test_a_recording_that_is_still_read_is_copied():
    old = record(llama_stack(completion("Six")))
    traced(miss(prompt(seed=1)), opened=[old])
    assert "copied" in adopt().out
    assert old.exists()
    assert why() == []


def test_a_recording_that_changed_since_the_trace_is_left():
    old = record(llama_stack(completion("Six")))
    traced(miss(prompt(seed=1)))
    save(old, old.read_bytes() + b"\n")
    assert "changed since the trace" in adopt().err
    assert old.exists()


def test_a_run_is_grouped_by_cause_and_adopted_by_cause_or_test():
    requests = []
    for name, more in (("a", {"seed": 1}), ("b", {"seed": 2}), ("c", {"user": "x"})):
        record(llama_stack(completion("Six"), test_id=TEST + name))
        key = keys.key(llama_stack(None, prompt(**more), TEST + name))
        requests.append(replace(miss(prompt(**more)), test_id=TEST + name, key=key))
    traced(*requests)
    result = reccli("why", "--trace", "t.json")
    assert result.status == 1
    assert "2 misses in 2 tests: `seed` added" in result.out
    assert "--cause 'user added'" in result.out
    adopt("--cause", "user added")
    adopt("--test", "test_lowa")
    assert [row["test_id"] for row in why()] == [TEST + "b"]


@pytest.mark.parametrize(
    ("test", "is_selected"), [(TEST, True), ("TEST_LOW", True), ("tests/test_tides.py", True), ("test_high", False)]
)
def test_adopt_and_ls_select_the_same_tests(test, is_selected):
    old = record(llama_stack(completion("Six")))
    traced(miss(prompt(seed=1)))
    assert bool(reccli("ls", "--test", test, "--json", "tests").rows) == is_selected
    adopt("--test", test)
    assert old.exists() != is_selected


def test_an_exchange_that_another_test_needs_is_left():
    path = save("a.yaml", cassette(interaction(completion("Six"))))
    drift = SentRequest("drift", TEST, "POST", URL, prompt(seed=1), "a.yaml", 0)
    traced(drift, cassettes={"a.yaml": Plays(1, [TEST], [0], [0])})
    assert "played for another request" in adopt().err
    assert only(path).request.body == prompt()
    traced(drift, cassettes={"a.yaml": Plays(1, [TEST], [0])})
    assert adopt().status == 0
    assert read(path).documents[0]["request"]["body"] == prompt(seed=1)


def test_drift_in_noise_alone_stays_out():
    save("a.yaml", cassette(interaction(completion("Six"))))
    traced(SentRequest("drift", TEST, "POST", URL, prompt(stream_options={"include_usage": True}), "a.yaml", 0))
    assert reccli("why", "--trace", "t.json") == (0, "", "every request is recorded\n")


@pytest.mark.parametrize("head", ["", "POST /v1/chat/completions HTTP/1.1\r\nHost: a.example\r\n\r\n"])
def test_one_request_from_any_language(head):
    record(llama_stack(completion("Six"), prompt("Name three fish of the North Sea")))
    path = record(llama_stack(completion("Six")))
    save("body.txt", head + json.dumps(prompt(seed=1)))
    (row,) = reccli("why", "--request", "body.txt", "tests", "--json").rows
    assert row["nearest"]["file"] == str(path)
    assert row["cause"] == "`seed` added"


def test_a_trace_that_cannot_know_is_not_called_clean():
    result = reccli("why", "--trace", FIXTURES / "released/trace-1.json")
    assert result.status == 1
    assert "holds no requests" in result.err


def test_an_exchange_that_two_different_requests_want_is_left():
    path = save("a.yaml", cassette(interaction(completion("Six"))))
    drifts = [SentRequest("drift", TEST, "POST", URL, prompt(seed=seed), "a.yaml", 0) for seed in (1, 2)]
    traced(*drifts, cassettes={"a.yaml": Plays(1, [TEST], [0])})
    result = adopt()
    assert result.status == 1
    assert "several different requests want one exchange" in result.err
    assert only(path).request.body == prompt()


def test_fields_are_named_as_in_the_file():
    url = "https://bedrock.example/model/demo/converse"
    old = {"system": [{"text": "Be brief."}], "messages": [{"role": "user", "content": [{"text": "When?"}]}]}
    save("a.yaml", cassette(interaction(WHOLE["bedrock-converse"], old, url=url)))
    new = json.loads(json.dumps(old).replace("When", "Where")) | {"inferenceConfig": {"maxTokens": 99}}
    traced(SentRequest("drift", TEST, "POST", url, new, "a.yaml", 0))
    (row,) = why()
    assert [change["field"] for change in row["changes"]] == [
        "messages[0].content[0].text",
        "inferenceConfig.maxTokens",
    ]
    assert row["cause"] == 'the prompt changed: "When" → "Where", `inferenceConfig.maxTokens` added'
    assert adopt("--prompts", "--cause", "the prompt changed, max_tokens added").out.startswith("changed")


def test_each_rewording_is_a_cause_and_what_the_recorder_masks_is_none():
    for text in ("Is snow cold? Be concise.", "Do owls fly? Be concise.", "score: 0.25 Kettles boil. END"):
        record(llama_stack(completion("Yes"), prompt(text)))
    texts = ("Is snow cold? Be brief.", "Do owls fly? Be brief.", "score: 0.75 Kettles boil. FINISH")
    traced(*(miss(prompt(text)) for text in texts))
    causes = [row["cause"].removeprefix("the prompt changed: ") for row in why()]
    assert causes == ['"concise" → "brief"', '"concise" → "brief"', '"END" → "FINISH"']


def test_a_miss_that_looks_recorded_is_still_reported():
    save("a.yaml", cassette(interaction(completion("Six"))))
    elsewhere = record(llama_stack(completion("Six")), "elsewhere")
    traced(SentRequest("miss", TEST, "POST", URL, prompt(), "a.yaml"), miss(prompt()))
    in_cassette, by_name = why()
    assert "compares something else" in in_cassette["cause"]
    assert by_name["nearest"]["file"] == str(elsewhere)
    assert "not where the recorder looks" in by_name["cause"]


def test_a_call_that_is_sent_twice_does_not_take_the_next_reply():
    path = save("a.yaml", cassette(interaction(completion("Six")), interaction(completion("Noon"), prompt("High?"))))
    before = path.read_bytes()
    traced(
        SentRequest("drift", TEST, "POST", URL, prompt(), "a.yaml", 1),
        cassettes={"a.yaml": Plays(2, [TEST], [0, 1], [0])},
    )
    assert "more often" in adopt("--prompts", "--force").err
    assert path.read_bytes() == before


def test_an_exchange_is_not_moved_to_a_place_that_another_request_needs():
    path = save("a.yaml", cassette(interaction(completion("Six")), interaction(completion("Noon"), prompt("High?"))))
    before = path.read_bytes()
    drift = SentRequest("drift", TEST, "POST", URL, prompt("High?"), "a.yaml", 0)
    traced(drift, cassettes={"a.yaml": Plays(2, [TEST, f"{TEST}_too"], [0], [0])})
    assert "played for another request too" in adopt().err
    assert path.read_bytes() == before


def test_prune_keeps_the_recordings_of_a_test_that_passed_in_spite_of_a_miss():
    read_one, unread = (record(llama_stack(completion("Six"), prompt(seed=seed))) for seed in (1, 2))
    save("tests/test_tides.py", f"def test_low():\n    open({str(read_one)!r})")
    commit_all()
    reccli("trace", "-o", "t.json", "--", *PYTEST)

    def verdict():
        return next(
            row["verdict"] for row in reccli("prune", "--trace", "t.json", "--json").rows if row["file"] == str(unread)
        )

    assert verdict() == "unused"
    save("t.json", traces.dump(replace(traces.read("t.json"), requests=[miss(prompt(seed=3))])))
    assert verdict() == "unknown"
    assert "passed all the same" in reccli("why", "--trace", "t.json").out


def test_a_broken_request_file_is_called_broken():
    save("request.json", '{"model": "m", "messages": [')
    assert "broken JSON" in reccli("why", "--request", "request.json", FIXTURES / "cassettes").err
