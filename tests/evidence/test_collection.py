from pathlib import Path

import pytest

from tests import warm_pytest
from tests.support import (
    cassette,
    chat,
    commit_all,
    completion,
    interaction,
    llama_stack,
    posix_only,
    prompt,
    reccli,
    record,
    save,
)

PYTEST = " ".join(f'"{word}"' for word in warm_pytest.command()) + " -p no:cacheprovider"


TAPE = cassette(interaction(completion("Six")))


def owned(test_id, folder="tests/recordings"):
    return record(llama_stack(chat("Six"), test_id=test_id), folder)


def verdicts(*arguments):
    return {Path(row["file"]).as_posix(): row["verdict"] for row in reccli("prune", "--json", *arguments).rows}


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


@posix_only
def test_a_script_hides_no_failed_collection(by_model):
    assert by_model("--collect", f"{PYTEST} tests/missing.py --model b; {PYTEST} tests --model a/1") == set()


def test_deselecting_or_naming_tests_condemns_no_others(by_model):
    assert by_model(*collect("a/1,b,retired -k b")) == set()
    assert by_model("--collect", f"{PYTEST} 'tests/test_x.py::test_a[b]' --model b,retired") == set()


def test_the_settings_commands_run_only_on_request(by_model):
    save("reccli.toml", "collect = ['mkdir ran']")
    assert "--collect-configured" in reccli("prune").out
    reccli("prune", "--delete", "--tests-from", save("ids", ""))
    reccli("prune", "--hook", "--no-collect")
    assert reccli("prune", "--collect-configured", "--no-collect").status == 2
    assert not Path("ran").exists()
    for options in ("--collect-configured", "--hook", "--run exit", "--collect exit"):
        reccli("prune", *options.split())
        Path("ran").rmdir()


def test_a_list_does_not_stand_in_for_the_settings_commands(by_model):
    save("reccli.toml", f"collect = ['{PYTEST} tests --model b']")
    listed = ("--tests-from", save("ids", "tests/test_x.py::test_a[a/1]"))
    assert by_model(*listed) == set()
    assert by_model(*listed, "--collect-configured") == {"retired", "tape retired"}
    assert by_model(*listed, "--no-collect") == {"b", "retired", "tape retired"}


def test_a_model_loses_its_last_recordings_only_by_force(by_model):
    large = record(llama_stack(chat("Six"), prompt(model="large"), "tests/test_x.py::test_a[large]"))
    gone = record(llama_stack(chat("Six"), prompt(model="old"), "tests/test_x.py::test_gone"))
    commit_all()
    assert verdicts(*collect("b"))[large.as_posix()] == "unknown"
    for option in ("--hook", "--delete"):
        assert "every recording of large" in reccli("prune", option, *collect("b")).err
        assert (large.exists(), gone.exists()) == (True, False)
    reccli("prune", "--delete", "--force", *collect("b"))
    assert not large.exists()


def test_ids_may_come_from_a_file(by_model):
    listed = "tests/test_x.py::test_a[a/1]\r\ntests/test_x.py::test_a[b]\r\n\r\n2 tests collected in 0.01s"
    assert by_model("--tests-from", save("ids", listed.encode("utf-16"))) == {"retired", "tape retired"}
    assert by_model("--tests-from", save("ids", listed + ", 1 error")) == set()
    assert by_model("--tests-from", save("ids", "")) == set()


@pytest.mark.parametrize("line", ["  tests/test_x.py::test_a[b]", "\x1b[1mtests/test_x.py::test_a[b]\x1b[0m"])
def test_an_indented_or_coloured_id_counts(by_model, line):
    listed = save("ids", f"tests/test_x.py::test_a[a/1]\n{line}\n")
    assert by_model("--tests-from", listed) == {"retired", "tape retired"}


def test_a_list_with_an_unreadable_id_proves_nothing(by_model):
    listed = "tests/test_x.py::test_a[b]\ntests/test_x.py::test_café\n"
    assert by_model("--tests-from", save("ids", listed.encode("cp1252"))) == set()
