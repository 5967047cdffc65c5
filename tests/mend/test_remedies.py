"""Each kind of finding of `why`, followed to its end: a mask, a `replace`, force, or the baseline."""

import json
import shlex
from datetime import date
from pathlib import Path

import pytest

from reccli.requests import fresh_values
from reccli.requests.changes import compare_requests
from reccli.requests.parsed_request import ParsedRequest
from tests.mend.test_why import CALL, TEST, adopt, miss, traced, why
from tests.suites import BY_BODY, PYTEST, RUN, add_changed_test, add_test, going_on, stored_request, tape
from tests.support import (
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

UUID = "7c1e2a90-55d3-4b1f-9a0e-3f6b8d2c4e71"
BASELINE = Path(".reccli-baseline.json")


def printed(result, start):
    return [line.strip() for line in result.out.splitlines() if line.strip().startswith(start)]


def follow(result, start):
    return [reccli(*shlex.split(line)[1:]) for line in printed(result, start)]


def tools(name):
    return [{"type": "function", "function": {"name": name, "description": "Tide times"}}]


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        (UUID, UUID.replace("7", "8"), "a UUID"),
        ("/tmp/pytest-of-ci/pytest-3/a0/x.txt", "/tmp/pytest-of-ci/pytest-41/a0/x.txt", "a temporary path"),
        ("2024-01-05", date.today().isoformat(), "today's date"),
        ("Friday, January 5, 2024", f"{date.today():%A, %B %d, %Y}", "today's date"),
    ],
)
def test_a_value_that_is_new_on_every_run_is_masked_with_the_printed_setting(old, new, name):
    add_test("test_a", [(prompt(f"Job {old}: go."), "Done.")], [prompt(f"Job {new}: go.")])
    reccli("trace", "-o", "t.json", "--", *PYTEST)
    result = reccli("why", "--trace", "t.json")
    assert f"{name} is new on every run" in result.out
    assert "before_record_request" in result.out
    assert adopt("--prompts").status == 1
    save("reccli.toml", printed(result, "mask = ")[0])
    assert reccli("why", "--trace", "t.json").status == 0


@pytest.mark.parametrize(
    ("old", "new", "later", "left"),
    [
        ("/tmp/job-k3Xq9a/a.txt", "/tmp/job-Zp71Lw/a.txt", "/tmp/job-x/b.txt", "(masked)/b.txt"),
        ("/tmp/app/tmpab_c/a", "/tmp/app/tmpxy1z/a", "/tmp/app/tmp0/b /tmp/app/c", "(masked)/b /tmp/app/c"),
        ("/tmp/tmpab.csv", "/var/folders/a/b/T/tmpcd.csv", "/tmp/tmpef.pdf", "(masked).pdf"),
        (
            "/tmp/pytest-of-a/pytest-3/t0/x",
            "/tmp/pytest-of-a/pytest-4/t0/x",
            "/tmp/pytest-of-b/pytest-5/t1",
            "(masked)/t1",
        ),
        (
            "Now: 2024-01-05, due 2020-01-01",
            f"Now: {date.today()}, due 2020-01-01",
            "Now: 2031-01-01, due 2020-01-02",
            "Now: (masked), due 2020-01-02",
        ),
    ],
)
def test_the_suggested_mask_hides_only_what_changes(old, new, later, left):
    changes = compare_requests(*(ParsedRequest("POST", None, prompt(text)) for text in (old, new)))
    assert fresh_values.as_masks(fresh_values.find_fresh_values(changes)).hide_in_text(later) == left


def test_another_date_than_today_is_a_changed_prompt():
    record(llama_stack(completion("Six"), prompt("Tides on 2024-01-05?")))
    traced(miss(prompt("Tides on 2024-01-06?")))
    assert why()[0]["remedy"] == "adopt --prompts"


def test_a_mask_does_not_hide_that_the_recorder_still_misses():
    add_test("test_a", [(prompt(user=UUID), "Six.")], [prompt(user="FRESH")], match_on=BY_BODY)
    save("reccli.toml", "mask = ['$.user']")
    result = reccli("why", *RUN)
    assert result.status == 1
    assert "the recorder still compares a masked value" in result.out


@pytest.mark.parametrize("mask", ["job-[0-9]+", "$.user", "$.request.body.user"])
def test_diff_honours_a_mask(mask):
    for name, user in (("a.yaml", "job-1"), ("b.yaml", "job-2")):
        save(name, cassette(interaction(completion("Six"), prompt(user=user))))
    save("c.yaml", cassette(interaction(completion("Six"), prompt(user="job-2", seed=1))))
    assert reccli("diff", "a.yaml", "b.yaml").status == 1
    save("reccli.toml", f"mask = ['{mask}']")
    assert reccli("diff", "a.yaml", "b.yaml", "--json").rows[0]["set_aside"] == ["masked values"]
    assert reccli("diff", "a.yaml", "b.yaml", "--raw").status == 1
    changes = reccli("diff", "a.yaml", "c.yaml", "--json").rows[0]["changes"]
    assert [change["path"] for change in changes] == ["parameters.seed"]


def test_a_bad_mask_names_its_file():
    save("reccli.toml", "mask = ['(']")
    assert "reccli.toml" in reccli("ls").err


def test_a_renamed_tool_is_mended_by_the_printed_replace():
    record(llama_stack(completion(None, tool_calls=[CALL]), prompt(tools=tools("tides"))))
    traced(miss(prompt(tools=tools("almanac"))))
    before = snapshot()
    assert "renamed" in adopt("--prompts").err
    assert snapshot() == before
    assert [each.status for each in follow(reccli("why", "--trace", "t.json"), "reccli replace tides almanac")] == [0]
    assert why() == []
    assert reccli("show", "--json", "tests").rows[0]["choices"][0]["tool_calls"][0]["name"] == "almanac"


def test_replace_is_not_advised_where_it_would_change_the_prompt_too():
    record(llama_stack(completion(None, tool_calls=[CALL]), prompt("List the tides.", tools=tools("tides"))))
    traced(miss(prompt("List the tides.", tools=tools("almanac"))))
    assert why()[0]["remedy"] == "record"


def test_force_takes_what_does_not_fit_but_never_one_of_two():
    old = record(llama_stack(completion("Six"), prompt(seed=1)))
    traced(miss(prompt(seed=1, model="other")))
    assert why()[0]["can_force"]
    assert adopt("--force").status == 0
    assert not old.exists()
    record(llama_stack(completion("Ten"), prompt(seed=2, model="other")))
    traced(miss(prompt(seed=3, model="other")))
    assert "equally near" in adopt("--force").err


def test_an_unknown_parameter_is_adopted_with_a_warning():
    record(llama_stack(completion("Six")))
    traced(miss(prompt(flavour="salty")))
    result = adopt()
    assert result.status == 0
    assert "warning" in result.err
    assert "`flavour` was not checked" in result.err


def test_one_request_is_adopted_in_place_or_under_a_second_name():
    save("one/a.yaml", cassette(interaction(completion("Six"))))
    old = record(llama_stack(completion("Six")), "two")
    save("body.json", prompt(seed=1))
    for folder in ("one", "two"):
        assert [each.status for each in follow(reccli("why", "--request", "body.json", folder), "reccli adopt")] == [0]
        assert reccli("why", "--request", "body.json", folder).status == 0
    assert only(Path("one/a.yaml")).request.body == prompt(seed=1)
    assert old.exists()


@pytest.mark.parametrize(
    ("path", "turns", "change"),
    [
        ("v1beta/models/g:generateContent", {"contents": [{"parts": [{"text": "Tide?"}]}]}, {"labels": {"a": "b"}}),
        ("openai/deployments/g/chat/completions", {"messages": prompt()["messages"]}, {"seed": 1}),
    ],
)
def test_a_bare_body_asks_the_model_that_the_recorded_url_names(path, turns, change):
    tape = save("a.yaml", cassette(interaction(completion("Six"), turns, url=f"https://api.example.com/{path}")))
    save("body.json", turns)
    assert reccli("why", "--request", "body.json", tape).status == 0
    save("body.json", turns | change)
    assert reccli("adopt", "--request", "body.json", tape).status == 0
    assert only(tape).request.body == turns | change


def test_a_bare_body_finds_its_own_turn_beside_one_that_names_no_model():
    own, similar = ({"messages": prompt(text)["messages"]} for text in ("Name a cold sea.", "Name a warm sea."))
    deployment = "https://api.example.com/openai/deployments/g/chat/completions"
    turns = interaction(completion("Red"), similar), interaction(completion("Baltic"), own, url=deployment)
    tape = save("a.yaml", cassette(*turns))
    save("body.json", own | {"seed": 1})
    assert reccli("adopt", "--request", "body.json", tape).status == 0
    assert [each.request.body for each in read(tape).exchanges] == [similar, own | {"seed": 1}]


def test_a_bare_body_that_drops_its_model_is_not_adopted():
    tape = save("a.yaml", cassette(interaction(completion("Six"))))
    save("body.json", {"messages": prompt()["messages"]})
    assert "another model" in reccli("adopt", "--request", "body.json", tape).err


def test_one_request_with_a_key_in_it_is_not_stored():
    save("a.yaml", cassette(interaction(completion("Six"))))
    save("body.json", prompt(user="sk-proj-" + "a1B2" * 8))
    assert reccli("adopt", "--request", "body.json", "a.yaml", "--force").status == 1
    assert only(Path("a.yaml")).request.body == prompt()


def test_the_commands_that_why_prints_work_one_after_the_other():
    other = prompt("Name a sea.")
    add_test("test_a", [(prompt(), "Six."), (other, "Baltic.")], [prompt(seed=1), prompt("Name a sea, please.")])
    reccli("trace", "-o", "t.json", "--", *PYTEST)
    assert [each.status for each in follow(reccli("why", "--trace", "t.json"), "reccli adopt")] == [0, 0]
    assert reccli("why", *RUN).status == 0


def test_a_cassette_whose_reply_changed_since_the_trace_is_left():
    add_changed_test("test_a", {"seed": 1})
    reccli("trace", "-o", "t.json", "--", *PYTEST)
    reccli("edit", tape("test_a"), "--text", "Ten.")
    assert "changed since the trace" in adopt().err
    assert stored_request("test_a") == prompt()


def test_the_baseline_accepts_todays_requests_and_no_others():
    add_changed_test("test_a", {"n": 2, "user": "FRESH"})
    (written,) = follow(reccli("why", *RUN), "reccli why")
    assert written.status == 0
    assert reccli("why", *RUN).status == 0
    assert reccli("why", *RUN, "--no-baseline").status == 1
    assert reccli("adopt", *RUN).status == 0
    add_changed_test("test_a", {"n": 3, "user": "FRESH"})
    assert reccli("why", *RUN).status == 1


def test_check_and_why_each_rewrite_only_their_own_entries():
    def codes():
        return sorted(entry["code"] for entry in json.loads(BASELINE.read_text())["findings"])

    add_changed_test("test_a", {"n": 2})
    add_changed_test("test_b", {"n": 2})
    reccli("check", "--write-baseline", "--select", "not-normalized")
    assert json.loads(BASELINE.read_text())["version"] == 2
    of_check = codes()
    assert of_check
    reccli("why", *RUN, "--write-baseline")
    reccli("check", "--write-baseline", "--select", "not-normalized")
    assert codes() == ["drift", "drift", *of_check]
    add_changed_test("test_a", {})
    reccli("why", "--run", RUN[1] + " -k 'not test_b'", "--write-baseline")
    assert codes() == ["drift", *of_check]


def test_a_guess_is_called_one_and_leaves_the_old_file_and_dead_turns_alone():
    first = prompt(top_p=1)
    record(llama_stack(completion("Six"), first))
    later = record(llama_stack(completion("Noon"), going_on(first, "Six", "And high?", top_p=1)))
    record(llama_stack(completion("Dusk"), going_on(first, "Ten", "And high?", top_p=1)))
    record(llama_stack(completion("Dawn"), going_on(first, "Six", "And high?")))
    traced(miss(first | {"seed": 1}))
    result = adopt("--json")
    assert [row["file"] for row in result.rows if "guess" in row["notes"][0]] == [str(later)]
    assert "1 change is a guess" in result.err
    assert later.exists()


def test_the_commit_after_adopt_passes_the_hooks_and_diff_pairs_its_files():
    for seed in (1, 2):
        record(llama_stack(completion("Six"), prompt(seed=seed)))
    reccli("normalize", "tests")
    commit_all()
    traced(miss(prompt(seed=1, user="a")), miss(prompt(seed=2, user="a")))
    assert adopt().status == 0
    for hook in (["normalize", "--check"], ["normalize", "--check", "--all"], ["check"]):
        assert reccli(*hook, "--hook", "tests").status == 0
    rows = reccli("diff", "--git", "HEAD", "--json", "tests").rows
    assert [[change["path"] for change in row["changes"]] for row in rows] == [["parameters.user"]] * 2


def test_a_live_recording_is_preferred_to_its_dead_twin():
    live = record(llama_stack(completion("Six"), prompt(top_p=1)))
    save(f"tests/recordings/{'ab' * 32}.json", llama_stack(completion("Ten")))
    traced(miss(prompt(seed=1)))
    assert why()[0]["nearest"]["file"] == str(live)
    shown = reccli("show", "--test", TEST)
    assert "Six" in shown.out
    assert "Ten" not in shown.out
    assert "left out 1" in shown.err
    assert "Ten" in reccli("show", "--test", TEST, "--full").out


def test_a_recording_that_a_run_opened_is_preferred_to_one_that_is_only_named_well():
    record(llama_stack(completion("Ten")))
    live = record(llama_stack(completion("Six"), prompt(top_p=1)))
    traced(opened=[live])
    Path("t.json").rename("before.json")
    traced(miss(prompt(seed=1)))
    (row,) = reccli("why", "--trace", "t.json", "--trace", "before.json", "--json").rows
    assert row["nearest"]["file"] == str(live)
    assert "Ten" not in reccli("show", "--test", TEST, "--trace", "before.json").out
