"""Files that released versions wrote or read."""

import shutil
from pathlib import Path

import pytest
import yaml

from tests.serve.support import needs_a_fork, served
from tests.support import FIXTURES, cassette, completion, interaction, prompt, reccli, save, snapshot

RELEASED = FIXTURES / "released"


def verdicts(*arguments):
    shutil.copytree(RELEASED / "project", ".", dirs_exist_ok=True)
    Path("tests/test_tides.txt").rename("tests/test_tides.py")
    return {Path(row["file"]).stem: row["verdict"] for row in reccli("prune", "--json", *arguments).rows}


def test_a_version_1_trace_and_its_settings_give_the_same_verdicts():
    assert verdicts("--no-collect", "--trace", RELEASED / "trace-1.json") == {
        "read": "used",
        "stale": "unused",
        "skipped": "unknown",
        "kept": "used",
    }


def copy_the_project_that_drifts():
    shutil.copytree(RELEASED / "project-2", ".", dirs_exist_ok=True)
    Path("test_tides.txt").rename("test_tides.py")
    Path("pytest.txt").rename("pytest.ini")


@pytest.mark.parametrize("version", [2, 3])
def test_a_trace_with_requests_is_explained_and_adopted(version):
    copy_the_project_that_drifts()
    trace = ("--trace", RELEASED / f"trace-{version}.json")
    assert [row["cause"] for row in reccli("why", *trace, "--json").rows] == ["`seed` added"]
    assert [row.get("exchange") for row in reccli("prune", *trace, "--exchanges", "--json").rows] == [None, 1]
    assert reccli("adopt", *trace).status == 0
    assert reccli("why", *trace).status == 0


def test_a_version_2_baseline_accepts_a_credential_and_a_request():
    copy_the_project_that_drifts()
    with_a_key = interaction(completion("Six"), request_headers={"authorization": ["Bearer 8fQz31xLr0Tm"]})
    save("tests/cassettes/test_a/test_low.yaml", cassette(with_a_key))
    commands = [["check"], ["why", "--trace", RELEASED / "trace-3.json"]]
    assert [reccli(*command).status for command in commands] == [1, 1]
    save(".reccli-baseline.json", RELEASED / "baseline-2.json")
    assert [reccli(*command).status for command in commands] == [0, 0]


def test_a_rerun_into_old_results_sends_nothing_again():
    shutil.copytree(RELEASED / "served", "old")
    shutil.copy(RELEASED / "project/tests/recordings/read.json", "old")
    shutil.copytree(RELEASED / "rerun-results", "new")
    before = snapshot()
    # A result's digest covers the server's address, so the same one is given. The dry run shows that it gets nothing.
    server = yaml.safe_load(Path("new/tides.yaml").read_text())["interactions"][0]["rerun"]["server"]
    command = ["rerun", "old", "--url", server, "--model", "small", "--logprobs", "2", "-o", "new", "--json"]
    for options in (["--dry-run"], []):
        result = reccli(*command, *options)
        assert (result.status, [row["status"] for row in result.rows]) == (0, ["stored"] * 4)
    assert {name: data for name, data in snapshot().items() if name in before} == before
    (summary,) = reccli("diff", "--summary", "--json", "old", "new").rows
    assert summary["pairs"] == 4


@needs_a_fork
def test_the_cassettes_that_serve_recorded_are_played():
    shutil.copytree(RELEASED / "served", "tapes")
    with served("tapes") as server:
        assert server.ask(prompt("low tide"), name="tides").text == "About low tide"
        assert b"About high tide" in server.ask(prompt("high tide", stream=True), name="tides").body
        assert server.ask(prompt("the moon", temperature=0.5)).text == "About the moon"
