"""Evidence from source and from collection, and deletion."""

import os
import sys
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

PYTEST = f'"{sys.executable}" -m pytest -p no:cacheprovider'
TAPE = cassette(interaction(completion("Six")))


def owned(test_id, folder="tests/recordings"):
    return record(llama_stack(chat("Six"), test_id=test_id), folder)


def verdict(path, *arguments):
    return verdicts(*arguments)[Path(path).as_posix()]


def verdicts(*arguments):
    return {Path(row["file"]).as_posix(): row["verdict"] for row in reccli("prune", "--json", *arguments).rows}


@pytest.mark.parametrize(
    ("source", "test", "expected"),
    [
        ("def test_a(): ...", "test_a[x::y/z]", "unknown"),
        ("def test_b(): ...", "test_a", "unused"),
        (None, "test_a", "unused"),
        ("class TestX:\n  async def test_a(self): ...", "TestX::test_a", "unknown"),
        ("class TestX:\n  def test_b(self): ...\ndef test_a(): ...", "TestX::test_a", "unused"),
        ("class TestY:\n  def test_a(self): ...", "TestX::test_a", "unused"),
        ("if True:\n  try:\n    def test_a(): ...\n  finally: ...", "test_a", "unknown"),
        ("class Base:\n  def test_a(self): ...\nclass TestX(Base): ...", "TestX::test_a", "unknown"),
        ("class Base: ...\nclass TestX(Base): ...", "TestX::test_a", "unused"),
        ("from lib import Base\nclass TestX(Base): ...", "TestX::test_a", "unknown"),
        ("class TestX: ...\nTestX.test_a = print", "TestX::test_a", "unknown"),
        ("@add_cases\nclass TestX: ...", "TestX::test_a", "unknown"),
        ("from lib import test_a", "test_a", "unknown"),
        ("from lib import *", "test_a", "unknown"),
        ("test_a = make()", "test_a", "unknown"),
        ("for n in 'ab': globals()['test_' + n] = print", "test_a", "unknown"),
        ("@parameterized.expand([1])\ndef test_a(n): ...", "test_a_0", "unknown"),
        ("def test_b(:", "test_a", "unknown"),
    ],
)
def test_source_calls_a_test_gone_only_beyond_doubt(source, test, expected):
    if source:
        save("tests/test_x.py", source + "\nraise SystemExit('never imported')")
    path = owned(f"tests/test_x.py::{test}")
    tape = save(f"tests/cassettes/test_x/{test.replace('::', '.', 1).partition('[')[0]}.yaml", TAPE)
    assert verdicts() == {path.as_posix(): expected, tape.as_posix(): expected}


def test_another_root_folder_is_not_a_missing_test(monkeypatch):
    save("package/tests/test_x.py", "def test_a(): ...")
    beside, apart = owned("tests/test_x.py::test_a", "package/tests/recordings"), owned("tests/test_x.py::test_a")
    astray = owned("somewhere/else/test_y.py::test_a", "shared")
    assert set(verdicts().items()) == {(path.as_posix(), "unknown") for path in (beside, apart, astray)}


def test_shared_kept_and_foreign_recordings_are_never_unused():
    gone = "tests/test_gone.py::test_a"
    models = llama_stack([{"id": "m", "object": "model"}], {}, gone, is_streaming=False)
    models["request"]["endpoint"] = "/v1/models"
    record(models), owned(None), owned(gone, "tests/golden"), owned("tests/test_gone.py::test_kept[1]")
    record(llama_stack({}, test_id=gone) | {"request": {"provider": "p", "tool_name": "search", "kwargs": {}}})
    owned("tests/test_gone.py::test_quoted"), save("client/a.test.ts", "use('tests/test_gone.py::test_quoted')")
    save("tests/cassettes/test_gone/test_a.http", http(completion("Six"))), save("tests/cassettes/by_hand.yaml", TAPE)
    save("reccli.toml", 'keep = ["tests/golden", "*::test_kept"]')
    assert (len(verdicts()), "unused" in verdicts().values(), reccli("prune").status) == (8, False, 0)


@pytest.mark.parametrize(
    ("file", "source"),
    [
        ("test_y.py", "@pytest.mark.vcr('cassettes/test_x/test_a.yaml')\ndef test_b(): ..."),
        ("test_x.py", "@pytest.mark.default_cassette('test_a')\ndef test_b(): ..."),
        ("test_x.py", "def test_b(name):\n  with vcr.use_cassette(f'{name}.yaml'): ..."),
        ("../unit/test_z.py", "tapes = vcr.VCR(cassette_library_dir=FOLDER)\n@tapes.use_cassette\ndef test_a(): ..."),
        ("conftest.py", "def vcr_cassette_dir(): ..."),
        ("test_y.py", "def vcr_cassette_dir(): return 'tests/cassettes/test_x'"),
    ],
)
def test_a_cassette_chosen_by_another_rule_is_unknown(file, source):
    tape = save("tests/cassettes/test_x/test_a.yaml", TAPE)
    assert verdict(tape) == "unused"
    save(f"tests/{file}", source)
    assert verdict(tape) == "unknown"


def test_a_pytest_vcr_cassette_may_belong_to_any_module_beside_it():
    (
        save("tests/test_x.py", "def test_b(): ..."),
        save("tests/test_y.py", "class Outer:\n  class TestY:\n    def test_a(s): ..."),
    )
    alive, orphan = save("tests/cassettes/TestY.test_a[1].yaml", TAPE), save("tests/cassettes/test_a.yaml", TAPE)
    assert verdicts() == {alive.as_posix(): "unknown", orphan.as_posix(): "unused"}


@pytest.fixture
def by_model():
    save("pytest.ini", "[pytest]")
    save(
        "tests/conftest.py",
        "def pytest_addoption(parser): parser.addoption('--model')\n"
        "def pytest_generate_tests(metafunc):\n"
        "  metafunc.parametrize('model', metafunc.config.getoption('model').split(','))",
    )
    save("tests/test_x.py", "def test_a(model): raise SystemExit('never run')")
    save("tests/test_skipped.py", "import pytest\npytest.importorskip('no_such_module')\ndef test_a(model): ...")
    paths = {model: owned(f"tests/test_x.py::test_a[{model}]") for model in ("a/1", "b", "retired")}
    paths["skipped"] = owned("tests/test_skipped.py::test_a[retired]")
    paths |= {
        f"tape {model}": save(f"tests/cassettes/test_x/test_a[{model}].yaml", TAPE) for model in ("a-1", "retired")
    }

    def unused(*arguments):
        found = verdicts(*arguments)
        return {name for name, path in paths.items() if found[path.as_posix()] == "unused"}

    return unused


def collect(*models):
    return [part for model in models for part in ("--collect", f"{PYTEST} tests --model {model}")]


def test_collection_finds_dropped_parameters_over_all_configurations(by_model):
    assert by_model(*collect("a/1", "b")) == {"retired", "tape retired"}
    save("reccli.toml", f"collect = ['{PYTEST} tests --model b']")
    assert by_model(*collect("a/1")) == {"retired", "tape retired"}
    assert by_model("--no-collect") == set()


@pytest.mark.parametrize("other", ["b --no-such-flag", "b --ignore tests --ignore-glob '*'", "b tests/missing.py"])
def test_a_failed_or_empty_collection_proves_nothing(by_model, other):
    assert by_model(*collect("a/1", other)) == set()


def test_deselecting_or_naming_tests_condemns_no_others(by_model):
    assert by_model(*collect("a/1,b,retired -k b")) == set()
    assert by_model("--collect", f"{PYTEST} 'tests/test_x.py::test_a[b]' --model b,retired") == set()


def test_ids_may_come_from_a_file(by_model):
    listed = "tests/test_x.py::test_a[a/1]\r\ntests/test_x.py::test_a[b]\r\n\r\n2 tests collected in 0.01s"
    assert by_model("--tests-from", save("ids", listed.encode("utf-16"))) == {"retired", "tape retired"}
    assert by_model("--tests-from", save("ids", listed + ", 1 error")) == set()
    assert by_model("--tests-from", save("ids", "")) == set()


@pytest.fixture
def orphan():
    save("tests/test_x.py", "def test_alive(): ...\ndef test_low_tides(): ...")
    owned("tests/test_x.py::test_alive")
    path = owned("tests/test_x.py::test_low_tide")
    commit_all()
    return path


def test_the_report_says_what_goes_why_and_what_would_settle_the_rest(orphan):
    result = reccli("prune")
    assert (result.status, orphan.exists()) == (1, True)
    for text in (
        "test_low_tide is gone from test_x.py",
        orphan.name,
        "1 unused (",
        "to free), 0 used, 1 unknown",
        "reccli trace",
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
    git("add", staged), git("update-index", "--assume-unchanged", hidden)
    for path in (edited, hidden):
        path.write_bytes(path.read_bytes() + b"\n")
    before, index = snapshot(), Path(".git/index").read_bytes()
    assert (reccli("prune", "--delete", "--dry-run").status, snapshot()) == (1, before)
    result = reccli("prune", "--delete")
    assert (result.status, before.keys() - snapshot().keys()) == (1, {orphan.as_posix(), tape.as_posix()})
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
    owned(None), commit_all()
    assert (
        reccli("prune", "--delete").status,
        in_terminal("prune", "--delete", typed=b"\n").status,
        path.exists(),
    ) == (2, 2, True)
    assert (in_terminal("prune", "--delete", typed=b"y\n").status, path.exists()) == (0, False)
