import os
from pathlib import Path

import pytest

from reccli.model.changes import Create, Delete, Rename, Replace, fingerprint
from reccli.project import deletable, plan
from tests.support import save, snapshot

OLD = fingerprint(b"old")


def carried_out(*groups):
    return [type(result).__name__ for result in plan.carry_out(groups, pretend=False)]


def test_a_plan_creates_replaces_renames_and_deletes():
    for name in "abcd":
        save(name, "old")
    changes = [Create("a", OLD, "new/a", b"copy"), Replace("b", OLD, b"new"), Rename("c", OLD, "e"), Delete("d", OLD)]
    assert carried_out(changes) == ["Create", "Replace", "Rename", "Delete"]
    assert snapshot() == {"a": b"old", "new/a": b"copy", "b": b"new", "e": b"old"}


@pytest.mark.parametrize("change", [Delete("a", OLD), Replace("a", OLD, b"x"), Rename("a", OLD, "b")])
def test_a_file_that_changed_since_it_was_judged_stays(change):
    save("a", "new")
    assert carried_out([change]) == ["Refused"]
    assert snapshot() == {"a": b"new"}


def test_a_new_file_never_overwrites():
    save("a", "old")
    save("b", "other")
    assert carried_out([Create("a", OLD, "b", b"copy")]) == ["Refused"]
    assert Path("b").read_text() == "other"


def test_not_even_force_deletes_outside_the_project():
    save("outside", "old")
    save("project/inside", "old")
    staying = deletable.find_obstacles(["outside", "project/inside"], Path(os.path.realpath("project")), force=True)
    assert list(staying) == ["outside"]
