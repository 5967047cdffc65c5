"""The search of a project's other files, which reads only one of the copies that git knows to be alike."""

import os
from pathlib import Path

import pytest

from reccli.evidence.source import project_text
from reccli.project.source_tree import Project
from tests.support import commit_all, git, posix_only, save

PAGES = ["v1/tides.md", "v2/tides.md", "v3/tides.md"]


def search(word):
    """Return the files that hold a word, and those that were opened to learn that."""
    project, opened = Project(Path.cwd()), []

    def holds_it(file):
        opened.append(project.name(file))
        return any(word in block for block in project_text.blocks(project, file))

    return sorted(map(project.name, project_text.search_each(project, holds_it))), sorted(opened)


@pytest.fixture(autouse=True)
def copies():
    for page in PAGES:
        save(page, "Low tide is at six.")
    commit_all()


def test_copies_are_read_once_and_all_are_found():
    assert search(b"six") == (PAGES, PAGES[:1])


@pytest.mark.parametrize("hidden_by", [None, "--assume-unchanged", "--skip-worktree"])
@pytest.mark.parametrize("page", [PAGES[0], PAGES[2]])
def test_a_copy_that_was_edited_is_read_by_itself(page, hidden_by):
    if hidden_by:
        git("update-index", hidden_by, page)
    save(page, "Low tide is at ten.")
    assert search(b"ten")[0] == [page]
    assert search(b"six")[0] == [other for other in PAGES if other != page]


def test_a_copy_that_was_deleted_stands_for_no_other():
    os.remove(PAGES[0])
    assert search(b"six")[0] == PAGES[1:]


def test_a_copy_in_a_recorders_folder_stands_for_no_other():
    name = f"{'3f2a' * 16}.json"
    save(f"a/recordings/{name}", '{"reply": "ten"}')
    save(f"b/snapshots/{name}", '{"reply": "ten"}')
    commit_all()
    assert search(b"ten")[0] == [f"b/snapshots/{name}"]


@posix_only
def test_a_copy_that_git_stores_through_a_filter_stands_for_no_other():
    git("config", "filter.strip.clean", "sed /ten/d")
    save(".gitattributes", "*.md filter=strip\n")
    save(PAGES[0], "Low tide is at six.\n")
    save(PAGES[1], "Low tide is at six.\nHigh tide is at ten.\n")
    commit_all()
    assert search(b"ten")[0] == [PAGES[1]]


def test_a_new_snapshot_is_searched_but_not_a_new_report():
    save("tests/__snapshots__/test_low.json", '"ten"')
    save("tests/report.json", '"ten"')
    assert search(b"ten")[0] == ["tests/__snapshots__/test_low.json"]


@posix_only
def test_a_link_is_searched_only_if_its_target_is_not():
    save(".gitignore", "vendor\n")
    save("vendor/high.py", "ten = 10")
    os.symlink("vendor/high.py", "high.py")
    os.symlink(PAGES[0], "low.md")
    os.symlink("nowhere", "broken.md")
    commit_all()
    assert search(b"ten")[0] == ["high.py"]
    assert search(b"six")[0] == PAGES


@posix_only
def test_a_file_that_became_a_link_is_known_as_one():
    os.remove(PAGES[1])
    os.symlink("../v1/tides.md", PAGES[1])
    assert Project(Path.cwd()).links == {Path(PAGES[1]).absolute(): Path(PAGES[0]).resolve()}
