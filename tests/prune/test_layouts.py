"""A layout of the project's own, learned from real pytest runs."""

import shlex
from pathlib import Path

import pytest

from tests.suites import PYTEST
from tests.support import cassette, commit_all, completion, interaction, reccli, save

COMMAND = [*PYTEST, "-p", "recording"]
RUN = ("--run", shlex.join(COMMAND))

BY_MODULE = """
import pytest
@pytest.fixture(scope="module")
def vcr_cassette_dir(request): return f"tests/_vcr/{request.path.stem}"
"""
IN_ONE_FOLDER = BY_MODULE.replace("/{request.path.stem}", "")
BY_A_FIXTURE = """
import pytest, vcr
@pytest.fixture(autouse=True)
def tape(request):
    name = ".".join(request.node.nodeid.split("::")[1:]).replace("/", "-")
    with vcr.use_cassette(f"tests/_vcr/{name}.yaml"): yield
"""

TESTS = """
import pytest
@pytest.mark.vcr
@pytest.mark.parametrize("model", ["a/b"])
def test_live(model): ...
class TestTools:
    @pytest.mark.vcr
    def test_call(self): ...
@pytest.mark.skip
@pytest.mark.vcr
def test_skipped(): ...
"""
SKIPPED_MODULE = "import pytest\npytest.importorskip('absent')\n@pytest.mark.vcr\ndef test_elsewhere(): ..."


def make_project(conftest=BY_MODULE, folder="tests/_vcr/test_chat", more=""):
    save("pytest.ini", "[pytest]")
    save("tests/conftest.py", conftest)
    save("tests/test_chat.py", TESTS + more)
    save_tapes(folder, "test_live[a-b]", "TestTools.test_call", "test_skipped", "test_dead")


def save_tapes(folder, *names):
    for name in names:
        save(f"{folder}/{name}.yaml", cassette(interaction(completion("Six."))))


def unused(*options):
    return {Path(row["file"]).stem for row in reccli("prune", "--json", *options).rows if row["verdict"] == "unused"}


@pytest.mark.parametrize(
    ("conftest", "folder"),
    [
        (BY_MODULE, "tests/_vcr/test_chat"),
        (BY_MODULE.replace("_vcr/", "cassettes/"), "tests/cassettes/test_chat"),
        (IN_ONE_FOLDER, "tests/_vcr"),
        (BY_A_FIXTURE, "tests/_vcr"),
    ],
    ids=["by module", "the usual place", "one folder", "a fixture"],
)
def test_a_folder_whose_files_are_named_after_their_readers_is_pruned(conftest, folder):
    make_project(conftest, folder)
    commit_all()
    assert unused() == set()
    reccli("prune", *RUN, "--delete")
    assert {file.stem for file in Path(folder).iterdir()} == {"test_live[a-b]", "TestTools.test_call", "test_skipped"}


def test_a_test_that_passed_without_its_cassette_loses_it():
    make_project(more="def test_offline(): ...")
    save_tapes("tests/_vcr/test_chat", "test_offline")
    assert unused(*RUN) == {"test_dead", "test_offline"}


@pytest.mark.parametrize(
    ("conftest", "ours", "module", "theirs"),
    [
        (BY_MODULE, "tests/_vcr/test_chat", "tests/test_other.py", "tests/_vcr/test_other"),
        (BY_MODULE, "tests/_vcr/test_chat", "elsewhere/test_chat.py", "tests/_vcr/test_chat"),
        (IN_ONE_FOLDER, "tests/_vcr", "elsewhere/test_other.py", "tests/_vcr"),
    ],
)
def test_a_skipped_module_keeps_its_cassettes(conftest, ours, module, theirs):
    make_project(conftest, ours)
    save(module, SKIPPED_MODULE)
    save_tapes(theirs, "test_elsewhere")
    assert unused("--run", shlex.join([*COMMAND, "tests"])) == {"test_dead"}


@pytest.mark.parametrize(
    "more",
    [
        "@pytest.mark.vcr('test_shared.yaml')\ndef test_borrows(): ...",
        "def test_opens(): open('tests/_vcr/test_chat/test_' + 'shared.yaml')",
        "import vcr\n@pytest.mark.skip\ndef test_computes(end='ad'): vcr.use_cassette('tests/_vcr/x/../test_de' + end)",
        "@pytest.mark.skip\ndef test_lists(): glob('tests/_vcr/test_chat/*')",
    ],
    ids=["another name", "no cassette", "a skipped test computes", "a skipped test lists"],
)
def test_a_folder_that_other_tests_may_read_from_is_kept(more):
    make_project(more=more)
    save_tapes("tests/_vcr/test_chat", "test_shared")
    assert unused(*RUN) == set()


def test_the_rule_does_not_cover_files_of_another_kind():
    make_project()
    save("tests/_vcr/test_chat/test_data.yml", cassette(interaction(completion("Six."))))
    assert unused(*RUN) == {"test_dead"}


def test_a_layout_is_forgotten_once_the_code_has_changed():
    make_project()
    reccli("trace", "-o", "t.json", "--", *COMMAND)
    assert unused("--trace", "t.json") == {"test_dead"}
    save("tests/conftest.py", IN_ONE_FOLDER)
    assert unused("--trace", "t.json") == set()


def test_no_layout_is_learned_from_a_command_that_failed():
    make_project()
    assert unused("--run", RUN[1] + " && exit 3") == set()
