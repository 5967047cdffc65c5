"""What `rerun` stores, what a second run spares, and how `diff` pairs the results."""

import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from math import log
from pathlib import Path
from urllib.request import urlopen

import pytest
import vcr
import yaml

from tests.rerun.support import asked, rerun, save_questions, summarised
from tests.serve.support import wait_until
from tests.servers import Reply, echo, serving
from tests.support import (
    CASSETTE,
    cassette,
    commit_all,
    completion,
    interaction,
    llama_stack,
    posix_only,
    prompt,
    reccli,
    save,
    snapshot,
    start_reccli,
)


def test_results_are_cassettes_that_vcr_replays_and_the_originals_stay(server):
    save("old/turns.yaml", CASSETTE)
    before = snapshot("old")
    assert rerun(server, "--model", "small").status == 0
    assert snapshot("old") == before
    second = yaml.safe_load(Path("new/turns.yaml").read_bytes())["interactions"][1]
    assert (
        second["rerun"].items() >= {"file": "turns.yaml", "exchange": 1, "server": server.url, "model": "small"}.items()
    )
    assert second["rerun"]["seconds"] > 0
    with vcr.use_cassette("new/turns.yaml", record_mode="none", match_on=["uri", "body"]):
        assert b"About" in urlopen(second["request"]["uri"], second["request"]["body"].encode()).read()
    assert len(server.received) == 2
    assert reccli("check", "new", "--ignore", "not-normalized").status == 0


def test_the_same_answers_from_another_address_are_no_difference(server):
    save("old/a.json", llama_stack(completion("About tide"), prompt("tide")))
    save("old/deep/b.yaml", cassette(asked("wind"), asked("rain")))
    rerun(server)
    assert reccli("diff", "old", "new").status == 0
    row = summarised()
    assert [row["pairs"], row["unpaired"], row["ambiguous"]] == [3, 0, 0]
    assert row["b"]["seconds"] > 0


def pairs(*sides):
    rows = [row for row in reccli("diff", "--json", *sides).rows if row["a"] and row["b"]]
    assert not [change for row in rows for change in row["changes"] if change["path"].startswith("prompt")]
    return len(rows)


def test_equal_requests_go_once_and_each_has_its_partner(server):
    save("old/a.yaml", cassette(asked("tide"), asked("wind"), asked("tide")))
    save("old/b.json", llama_stack(completion("Six"), prompt("tide", model="other")))
    rerun(server, "--model", "small")
    assert len(server.received) == 2
    assert pairs("old", "new") == 4
    assert pairs("old/a.yaml", "new") == pairs("old/a.yaml", "new/a.yaml") == 3

    save("old/c.yaml", cassette(asked("wind")))
    assert rerun(server, "--model", "small").status == 0
    assert len(server.received) == 2
    assert pairs("old", "new") == 5


def test_a_missing_result_is_not_filled_by_its_neighbour(server):
    save("old/a.yaml", cassette(*(asked("tide", seed=seed) for seed in range(3))))
    server.answer = lambda request: echo(request) if request.body["seed"] else Reply({}, 500)
    rerun(server, "--retries", 0)
    rows = reccli("diff", "--json", "old", "new").rows
    assert {row["a"]["exchange"]: row["same"] for row in rows} == {0: False, 1: True, 2: True}


def test_results_pair_with_other_results_and_from_another_folder(server):
    save("old/deep/a.json", llama_stack(completion("Six"), prompt("tide")))
    save("old/deep/b.yaml", cassette(asked("wind"), asked("rain")))
    rerun(server, "--model", "small")
    rerun(server, "--model", "large", path="new", output="newer")
    assert pairs("new", "newer") == pairs("old", "newer") == pairs("old/deep", "new") == 3


def test_a_changed_recording_gets_a_new_result_and_the_old_one_stays(server):
    save("old/a.yaml", cassette(asked("tide"), asked("wind")))
    rerun(server)
    save("old/a.yaml", cassette(asked("rain"), asked("tide", seed=1), asked("wind")))
    rerun(server)
    assert len(server.received) == 4
    assert [row["status"] for row in reccli("diff", "--json", "old", "new").rows if not row["same"]] == ["added"]


def test_copies_of_one_answer_are_no_noise_floor_and_one_trial(server):
    for number in range(8):
        save(
            f"old/{number}.yaml",
            cassette(interaction(scored("The"), prompt("tide"), url=f"http://{number}.example/v1/chat/completions")),
        )
    cut = scored("The")
    cut["choices"][0]["finish_reason"] = "length"
    server.answer = lambda _: Reply(cut)
    rerun(server)
    row = summarised("old", "new", "--no-worse")
    assert row["b"]["cut_off"] == 8
    assert "faults in 1 request for B alone" in row["gates"][0]["reason"]
    assert row["logprobs"]["noise_floor"] is None


def test_a_dry_run_counts_requests_and_tokens_and_touches_nothing(server):
    for number, question in enumerate(["tide", "tide", "wind"]):
        reply = completion("Six") | {"usage": {"prompt_tokens": 700, "completion_tokens": 9}}
        save(f"old/{number}.json", llama_stack(reply, prompt(question)))
    result = rerun(server, "--dry-run")
    assert result.out.splitlines()[1].split() == ["/v1/chat/completions", "demo", "2", "1,400", "18"]
    assert [row["status"] for row in rerun(server, "-n", "--json").rows] == ["to send", "repeat", "to send"]
    assert server.received == []
    assert not Path("new").exists()


def test_a_sample_is_the_same_for_every_model_and_grows_without_repeats(server):
    save_questions(12)
    assert rerun(server, "--limit", 3).status == rerun(server, "--limit", 3).status == 0
    rerun(server, "--limit", 3, "--model", "small", output="other")
    assert sorted(os.listdir("new")) == sorted(os.listdir("other")) != ["00.yaml", "01.yaml", "02.yaml"]
    assert len(server.received) == 6
    rerun(server)
    assert len(server.received) == 15


@pytest.mark.parametrize("change", [["--model", "large"], ["--logprobs", "2"], ["--follow"], []])
def test_a_folder_holds_one_models_results_from_one_server(server, change):
    save_questions(1)
    rerun(server)
    before = snapshot()
    with serving() as other:
        result = rerun(server if change else other, *change)
    assert result.status == 2
    assert "it holds results of" in result.err
    assert snapshot() == before


@posix_only
@pytest.mark.parametrize("output", ["old", "old/new", "link/new", ".", "copy", "notes", "leads", "notes/00.yaml"])
def test_no_output_folder_can_change_other_files(server, output):
    save_questions(1)
    save("old/deep/a.yaml", cassette(asked("wind")))
    shutil.copytree("old/deep", "copy")
    save("notes/00.yaml", "keep: this")
    os.symlink("old", "link")
    os.mkdir("leads")
    os.symlink("../notes", "leads/deep")
    before = snapshot()
    assert rerun(server, output=output).status == 2
    assert server.received == []
    assert snapshot() == before


def test_results_are_not_rerun_into_their_own_folder(server):
    save("old/deep/a.yaml", cassette(asked("wind")))
    rerun(server)
    assert "must not change" in rerun(server, path="new/deep").err


def test_no_hook_prunes_results(server):
    save("old/tests/cassettes/test_a/test_one.yaml", cassette(asked("tide")))
    save("old/tests/test_a.py", "def test_one(): ...")
    rerun(server)
    commit_all()
    assert reccli("prune", "--hook") == (0, "", "")


def scored(*words, chance=0.9, ids=None):
    """A reply of llama-server, whose last entry is the token that ends it."""
    entries = []
    for word, id_ in zip([*words, ""], [*(ids or map(len, words)), 2], strict=True):
        entry = {"id": id_, "token": word, "logprob": log(chance)}
        entries.append(entry | {"top_logprobs": [entry]})
    reply = completion("".join(words))
    reply["choices"][0]["logprobs"] = {"content": entries}
    return reply


def test_follow_forces_the_recorded_ids_and_only_the_logprobs_count(server):
    save("old/a.yaml", cassette(interaction(scored("Low", " tide"), prompt(response_format={"type": "text"}))))
    server.answer = lambda _: Reply(scored("Low", " tide", chance=0.5))
    assert rerun(server, "--follow").status == 0
    assert server.received[0].body == prompt(grammar="root ::= <[3]> <[5]>", cache_prompt=False)
    row = summarised()
    assert row["logprobs"]["positions"] == 3
    assert row["logprobs"]["kl_lower_bound"] == pytest.approx(0.9 * log(0.9 / 0.5) + 0.1 * log(0.1 / 0.5))
    assert {share["of"] for share in row["agree"].values()} == {0}
    assert reccli("diff", "--close", "old", "new").status == 1
    assert reccli("diff", "--no-worse", "old", "new").status == 1


@pytest.mark.parametrize(
    "reply",
    [
        scored("High"),
        scored("Low", " tide", "s"),
        scored("Ebb", " flow"),
        scored("Low", " tide", ids=[7, 8]),
        completion("Low tide"),
    ],
    ids=["free", "goes on", "another vocabulary", "other ids", "no logprobs"],
)
def test_a_server_that_does_not_follow_gives_no_result(server, reply):
    for number in range(9):
        save(f"old/{number}.yaml", cassette(interaction(scored("Low", " tide"), prompt(f"tide {number}"))))
    server.answer = lambda _: Reply(reply)
    result = rerun(server, "--follow", "--jobs", 1)
    assert "did not follow" in result.err
    assert len(server.received) == 3
    assert os.listdir("new") == [".reccli-rerun"]


def test_a_reply_that_cannot_be_followed_is_passed_over(server):
    gap = scored("Low")
    gap["choices"][0]["message"]["content"] = "Low tide"
    with_tools = prompt(tools=[{"type": "function", "function": {"name": "add"}}])
    save("old/a.yaml", cassette(asked("tide"), interaction(gap), interaction(scored("Low"), with_tools)))
    reasons = [row["reason"] for row in rerun(server, "--follow", "--json").rows]
    assert [word in reason for word, reason in zip(("no token ids", "leave out", "tools"), reasons, strict=True)] == [
        True
    ] * 3
    assert server.received == []


def test_two_runs_cannot_write_into_one_folder_at_once(server):
    save_questions(1)
    gate = threading.Event()
    server.answer = lambda _: Reply(completion("Six"), gate=gate)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(start_reccli, "rerun", "old", "--url", server.url, "-o", "new", "--model", "slow")
        wait_until(lambda: server.received)
        second = rerun(server, "--model", "quick", "--timeout", "1", "--retries", "0")
        gate.set()
    assert (first.result().status, second.status, len(server.received)) == (0, 2, 1)
    assert "another reccli is writing to this folder" in second.err
