"""Evidence from source and from collection, and deletion."""

import os
from pathlib import Path

import pytest

from tests.support import (
    cassette,
    chat,
    commit_all,
    completion,
    git,
    http,
    in_terminal,
    interaction,
    llama_stack,
    posix_only,
    reccli,
    record,
    run,
    save,
    snapshot,
)

TAPE = cassette(interaction(completion("Six")))


def owned(test_id, folder="tests/recordings"):
    return record(llama_stack(chat("Six"), test_id=test_id), folder)


def verdicts(*arguments):
    return {Path(row["file"]).as_posix(): row["verdict"] for row in reccli("prune", "--json", *arguments).rows}


def test_shared_kept_and_foreign_recordings_are_never_unused():
    gone = "tests/test_gone.py::test_a"
    models = llama_stack([{"id": "m", "object": "model"}], {}, gone, is_streaming=False)
    models["request"]["endpoint"] = "/v1/models"
    record(models)
    owned(None)
    owned(gone, "tests/golden")
    owned("tests/test_gone.py::test_kept[1]")
    record(llama_stack({}, test_id=gone) | {"request": {"provider": "p", "tool_name": "search", "kwargs": {}}})
    owned("tests/test_gone.py::test_quoted")
    save("client/a.test.ts", "use('tests/test_gone.py::test_quoted')")
    save("tests/cassettes/test_gone/test_a.http", http(completion("Six")))
    save("tests/cassettes/by_hand.yaml", TAPE)
    save("reccli.toml", 'keep = ["tests/golden", "*::test_kept"]')
    assert len(verdicts()) == 8
    assert "unused" not in verdicts().values()
    assert reccli("prune").status == 0


@pytest.fixture
def orphan():
    save("tests/test_x.py", "def test_alive(): ...\ndef test_low_tides(): ...")
    owned("tests/test_x.py::test_alive")
    path = owned("tests/test_x.py::test_low_tide")
    commit_all()
    return path


def test_the_report_says_what_goes_why_and_what_would_settle_the_rest(orphan):
    result = reccli("prune")
    assert result.status == 1
    assert orphan.exists()
    for text in (
        "test_low_tide is gone from test_x.py",
        orphan.name,
        "1 unused (",
        "to free), 0 used, 1 unknown",
        "reccli prune --run",
    ):
        assert text in result.out
    assert "reccli mv tests/test_x.py::test_low_tide tests/test_x.py::test_low_tides" in result.err


def test_delete_takes_only_what_git_can_give_back(orphan):
    edited, hidden, tape = (
        owned("tests/test_x.py::test_e"),
        owned("tests/test_x.py::test_h"),
        save("tests/cassettes/test_x/test_t[1].yaml", TAPE),
    )
    commit_all()
    untracked, staged = owned("tests/test_x.py::test_u"), owned("tests/test_x.py::test_s")
    git("add", staged)
    git("update-index", "--assume-unchanged", hidden)
    for path in (edited, hidden):
        path.write_bytes(path.read_bytes() + b"\n")
    before, index = snapshot(), Path(".git/index").read_bytes()
    assert reccli("prune", "--delete", "--dry-run").status == 1
    assert snapshot() == before
    result = reccli("prune", "--delete")
    assert result.status == 1
    assert before.keys() - snapshot().keys() == {orphan.as_posix(), tape.as_posix()}
    assert Path(".git/index").read_bytes() == index
    run(result.err.split("to undo:\n")[1].splitlines()[0], shell=True)
    assert snapshot() == before
    assert reccli("prune", "--delete", "--force").status == 0
    assert not any(path.exists() for path in (edited, hidden, untracked, staged))


@posix_only
def test_links_are_never_followed_out_of_the_tree(tmp_path, monkeypatch):
    outside = owned("tests/test_x.py::test_gone", "outside/recordings")
    save("project/tests/test_x.py", "")
    os.symlink(tmp_path / "outside/recordings", "project/tests/recordings")
    os.symlink(tmp_path / outside, "project/tests/link.json")
    monkeypatch.chdir("project")
    commit_all()
    reccli("prune", "--delete", "--force", ".", "tests/recordings")
    assert (tmp_path / outside).exists()


@posix_only
def test_deleting_everything_needs_a_yes_or_force():
    path = owned("tests/test_x.py::test_gone")
    owned(None)
    commit_all()
    assert reccli("prune", "--delete").status == 2
    assert in_terminal("prune", "--delete", typed=b"\n").status == 2
    assert path.exists()
    assert in_terminal("prune", "--delete", typed=b"y\n").status == 0
    assert not path.exists()


def test_the_hook_parses_no_cassette_that_a_conftest_may_place():
    save("conftest.py", "def vcr_cassette_dir(): ...")
    save("tests/cassettes/test_gone.yaml", "interactions:\n- request:\n    body: [broken")
    result = reccli("prune", "--hook")
    assert result.status == 0
    assert not result.err
