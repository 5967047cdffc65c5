"""`diff --git` never says "no difference" for a recording that git did not look at."""

import os
from contextlib import chdir

import pytest

from tests.support import commit_all, completion, git, posix_only, reccli, save


@pytest.fixture(autouse=True)
def repository(isolated):
    save("tests/a.json", completion("Six"))
    save(".gitignore", "local*")
    commit_all()


@pytest.mark.parametrize("paths", [[], ["."], ["tests"], ["tests/a.json"], ["tests/*.json"]])
@pytest.mark.parametrize("revisions", ["HEAD", "HEAD..HEAD"])
def test_what_git_looked_at_gets_no_warning(revisions, paths):
    save("tests/local.log", "no recording")
    assert reccli("diff", "--git", revisions, *paths) == (0, "no recordings differ\n", "")


def test_a_deleted_folder_is_compared():
    git("rm", "-r", "tests")
    assert reccli("diff", "--git", "HEAD", "tests").status == 1


@pytest.mark.parametrize("revisions", ["HEAD", "HEAD..HEAD"])
@pytest.mark.parametrize("path", ["tetss", "local"])
def test_a_path_that_git_has_nothing_under_is_an_error(revisions, path):
    save("local/a.json", completion("Six"))
    result = reccli("diff", "--git", revisions, path)
    assert result.status == 2
    assert f"{path}: not compared" in result.err
    assert result.out == ""


def test_an_ignored_or_unwatched_recording_is_named():
    save("tests/local.json", completion("Six"))
    git("update-index", "--assume-unchanged", "tests/a.json")
    save("tests/a.json", completion("Ten"))
    save("tests/notes.txt", "")
    warnings = reccli("diff", "--git", "HEAD", "tests").err
    assert "tests/local.json: not compared" in warnings
    assert "tests/a.json: not compared" in warnings


@posix_only
def test_a_link_to_a_file_elsewhere_is_named():
    save("shared/b.json", completion("Six"))
    os.symlink("../shared/b.json", "tests/b.json")
    commit_all()
    assert "tests/b.json: not compared" in reccli("diff", "--git", "HEAD", "tests").err
    assert reccli("diff", "--git", "HEAD", "tests", "shared").err == ""


def test_a_changed_submodule_is_named():
    save("data/t/b.json", completion("Six"))
    with chdir("data"):
        commit_all()
    commit_all()
    save("data/t/b.json", completion("Ten"))
    assert "data: this submodule changed" in reccli("diff", "--git", "HEAD").err
    assert "data: this submodule changed" in reccli("restore").err
    assert reccli("diff", "--git", "HEAD", "data/t").status == 2
