"""Whatever may still read a recording keeps it. Each case has an orphan that does go, as its control."""

import os
import sys
from pathlib import Path

import pytest

from tests.suites import PYTEST
from tests.support import (
    cassette,
    chat,
    commit_all,
    completion,
    git,
    interaction,
    llama_stack,
    posix_only,
    prompt,
    reccli,
    record,
    run,
    save,
)

TAPE = cassette(interaction(completion("Six")))
COLLECT = f"{sys.executable} -m pytest -p no:cacheprovider"
CONTROL = {"test_orphan"}


@pytest.fixture(autouse=True)
def project(isolated):
    save("pytest.ini", "[pytest]")
    save("other/test_plain.py", "def test_alive(): ...")
    save("other/cassettes/test_plain/test_alive.yaml", TAPE)
    save("other/cassettes/test_plain/test_orphan.yaml", TAPE)


def unused(*arguments):
    rows = reccli("prune", "--json", *arguments).rows
    return {Path(row["file"]).stem for row in rows if row["verdict"] == "unused"}


def collected():
    lines = run(*PYTEST, "-p", "pytest-bdd", "-p", "pytest-describe", "--collect-only", "tests").out.splitlines()
    return [line for line in lines if "::" in line]


FEATURE = "Feature: Tides\n  Scenario: Low tide\n    Given a harbour\n"
MADE_TESTS = {
    "pytest-bdd": "from pytest_bdd import scenarios\nscenarios('tides.feature')",
    "pytest-describe": "def describe_tides():\n    def it_is_low(): ...",
    "alias": "class _Base:\n    def test_low(self): ...\nTestTides = _Base",
    "factory": "def make():\n    return type('T', (), {'test_' + 'low': lambda self: None})\nTestTides = make()",
    "globals": "globals()['test_' + 'low'] = lambda: None",
}


@pytest.mark.parametrize("kind", MADE_TESTS)
def test_a_test_that_its_module_makes_is_not_gone(kind):
    save("tests/tides.feature", FEATURE)
    save("tests/test_x.py", MADE_TESTS[kind])
    (test_id,) = collected()
    save(f"tests/cassettes/test_x/{'.'.join(test_id.split('::')[1:])}.yaml", TAPE)
    record(llama_stack(chat("Six"), test_id=test_id))
    assert unused() == CONTROL


def test_a_word_in_a_comment_is_no_reason_for_doubt():
    save("other/test_plain.py", "# locals() and globals() and setattr\ndef test_alive(): ...")
    assert unused() == CONTROL


@pytest.mark.parametrize("name", ["client_test.go", "Makefile", "ci/jobs.toml", "spec.rb"])
def test_an_id_that_any_tracked_file_quotes_is_kept(name):
    path = record(llama_stack(chat("Six"), test_id="tests/test_x.py::test_gone"))
    save("tests/test_x.py", "def test_other(): ...")
    commit_all()
    assert unused() == CONTROL | {path.stem}
    save(name, 'id = "tests/test_x.py::test_gone"')
    commit_all()
    assert unused() == CONTROL


def test_a_cassette_folder_from_an_imported_constant_counts():
    save("tests/cassettes/test_x/test_low.yaml", TAPE)
    save("tests/test_x.py", "def test_other(): ...")
    assert unused() == CONTROL | {"test_low"}
    save("support.py", "FOLDER = 'tests/cassettes/test_x'")
    save(
        "unit/test_y.py",
        "import pytest\nfrom support import FOLDER\n@pytest.fixture\ndef vcr_cassette_dir(): return FOLDER\n"
        "def test_low(): ...",
    )
    assert "test_low" not in unused()


@posix_only
@pytest.mark.parametrize("linked", ["cassettes/test_x", "cassettes/test_x/test_low.yaml"])
def test_what_a_link_leads_to_is_kept(linked):
    save("tests/cassettes/test_x/test_low.yaml", TAPE)
    save("tests/test_x.py", "def test_other(): ...")
    assert unused() == CONTROL | {"test_low"}
    link = Path("unit", linked)
    link.parent.mkdir(parents=True)
    os.symlink(Path("tests", linked).absolute(), link)
    commit_all()
    assert unused() == CONTROL


def test_a_module_outside_a_sparse_checkout_is_not_gone():
    save("tests/cassettes/test_x/test_low.yaml", TAPE)
    save("tests/test_x.py", "def test_low(): ...")
    commit_all()
    git("sparse-checkout", "set", "--no-cone", "/*", "!/tests/test_x.py")
    assert not Path("tests/test_x.py").exists()
    assert unused() == CONTROL


def test_a_custom_collector_may_make_any_test():
    path = record(llama_stack(chat("Six"), test_id="tests/test_x.py::test_from_yaml"))
    save("tests/test_x.py", "def test_other(): ...")
    assert unused() == CONTROL | {path.stem}
    save("tests/conftest.py", "def pytest_pycollect_makeitem(collector, name, obj): ...")
    assert unused() == CONTROL


def test_a_test_that_is_collected_lives_whatever_the_source_says():
    save("tests/test_x.py", "def test_other(): ...")
    save("tests/cassettes/test_x/test_low.yaml", TAPE)
    assert "test_low" in unused()
    assert "test_low" not in unused("--tests-from", save("ids.txt", "tests/test_x.py::test_low\n"))


PARAMETERS = "import os, pytest\n@pytest.mark.parametrize('n', {})\ndef test_low(n): assert n != 'b'"


def test_an_empty_or_narrowed_collection_is_a_hole():
    for name in "abc":
        save(f"tests/cassettes/test_x/test_low[{name}].yaml", TAPE)
    save("tests/test_x.py", PARAMETERS.format("['a', 'b']"))
    assert unused("--collect", COLLECT) == CONTROL | {"test_low[c]"}
    run(sys.executable, "-m", "pytest")
    assert unused("--collect", f"{sys.executable} -m pytest --lf") == CONTROL
    save("tests/test_x.py", PARAMETERS.format("[]"))
    assert unused("--collect", COLLECT) == CONTROL


def by_model():
    for model in ("llama", "qwen"):
        save(f"tests/recordings/{model}.json", llama_stack(None, prompt(model=model), "tests/test_x.py::test_low"))
    save("tests/test_x.py", "import os\ndef test_low():\n    open(f'tests/recordings/{os.environ[\"MODEL\"]}.json')")
    reccli("trace", "-o", "llama.json", "--", *PYTEST, "tests", env={"MODEL": "llama"})


def test_one_configuration_cannot_fill_anothers_hole():
    by_model()
    assert unused("--trace", "llama.json") == CONTROL
    assert "every recording of qwen" in reccli("prune", "--trace", "llama.json").err
    save("tests/recordings/other.json", llama_stack(None, prompt(model="qwen"), "other/test_plain.py::test_alive"))
    assert unused("--trace", "llama.json") == CONTROL | {"qwen"}
    save("tests/test_broken.py", "import missing")
    reccli("trace", "-o", "qwen.json", "--", *PYTEST, "tests", env={"MODEL": "qwen"})
    os.remove("tests/test_broken.py")
    assert unused("--trace", "llama.json", "--trace", "qwen.json") == CONTROL


def test_a_trace_of_other_code_is_outdated():
    save("client.py", "SEED = 1")
    by_model()
    save("client.py", "SEED = 2")
    assert unused("--trace", "llama.json") == CONTROL


def test_a_packages_own_settings_hold_from_the_top():
    assert unused() == CONTROL
    save("other/pyproject.toml", '[tool.reccli]\nkeep = ["cassettes/**/test_orphan.yaml"]')
    assert unused() == set()
    save("other/pyproject.toml", '[tool.reccli]\nkeep = ["cassettes"]'.encode("utf-16"))
    result = reccli("prune", "--delete", "--force")
    assert result.status == 2
    assert "not UTF-8" in result.err
    assert unused() == set()


def test_the_hook_follows_a_renamed_module_instead_of_deleting():
    commit_all()
    git("mv", "other/test_plain.py", "other/test_simple.py")
    result = reccli("prune", "--hook")
    assert result.status == 1
    assert Path("other/cassettes/test_simple/test_alive.yaml").exists()


def test_no_move_is_suggested_to_an_unrelated_test():
    commit_all()
    save("other/test_plain.py", "def test_alive(): ...\ndef test_billing_rounds_up(): ...")
    assert "reccli mv" not in reccli("prune").err


@pytest.mark.parametrize(
    "source",
    ['"""\ndef test_orphan(): ...\n"""', "class TestA:\n    def test_orphan(self): ...", "# def test_orphan(): ..."],
)
def test_the_hooks_quick_scan_takes_no_namesake_for_the_test(source):
    save("other/test_plain.py", f"def test_alive(): ...\n{source}\n")
    commit_all()
    assert reccli("prune", "--hook", "--dry-run").status == 1
    os.remove("other/cassettes/test_plain/test_orphan.yaml")
    assert reccli("prune", "--hook") == (0, "", "")


@pytest.mark.parametrize(
    "folder", ["tests/cassettes", "tests/fixtures/cassettes", "tests/fixtures/cassettes/test_chat"]
)
def test_a_folder_that_only_looks_like_a_plugins_is_kept(folder):
    save("tests/test_providers.py", "def test_unrelated(): ...")
    save(f"{folder}/test_chat_alpha.yaml", TAPE)
    commit_all()
    assert unused() == CONTROL


@pytest.mark.parametrize("folder", ["tests/chat/cassettes", "tests/chat/cassettes/test_chat"])
def test_the_last_commit_shows_that_the_folder_of_a_deleted_module_is_a_plugins(folder):
    module = save("tests/chat/test_chat.py", "def test_last(): ...")
    save(f"{folder}/test_last.yaml", TAPE)
    commit_all()
    git("rm", "-q", module)
    assert unused() == {"test_last", *CONTROL}
