"""Finds the untracked recordings that take the place of deleted ones, without which a commit would break a test."""

import os
from collections.abc import Mapping
from pathlib import Path

from reccli.containers.common import pytest_names
from reccli.errors import ReccliError
from reccli.evidence.source import owners
from reccli.evidence.source.successors import Place
from reccli.model.node_ids import NodeId
from reccli.project import find
from reccli.project.pending_commit import PendingCommit
from reccli.project.workspace import Workspace
from reccli.recording import reading
from reccli.recording.reading import Recording


def find_untracked_successors(workspace: Workspace, moves: Mapping[Place, Place]) -> dict[str, str]:
    """Return for each untracked successor the recording that it replaces. `moves` are those of the commit's tests.

    A deletion that is not staged counts only if the commit moves the recording's test.
    """
    commit = PendingCommit(workspace.project)
    staged = [path for path, letter in commit.staged.items() if letter == "D"]
    deleted = [path for path in (*staged, *(commit.list_deleted_on_disk() if moves else ())) if path.suffix != ".py"]
    suffixes = {path.suffix for path in deleted}
    untracked = []
    for path in commit.untracked if deleted else ():
        if path.suffix in suffixes and path not in staged and is_in_scope(workspace, str(path)):
            untracked += _read(path, workspace.project.read(path))
    found = {}
    for path in deleted if untracked else ():
        for old in _read(path, commit.read("HEAD", path)):
            places = [new for place, new in moves.items() if _is_in(old, place)]
            for new in untracked:
                is_of_the_moved_test = any(_is_in(new, place) for place in places)
                is_successor = is_of_the_moved_test or (path in staged and _replaces(new, old, workspace))
                if is_successor and (new.file not in found or new.data == old.data):
                    found[new.file] = old.file
    return found


def is_in_scope(workspace: Workspace, path: str) -> bool:
    """Tell whether a file is under the paths that the hook was given, and is not excluded."""
    absolute = Path(os.path.abspath(path))
    is_inside = any(absolute.is_relative_to(os.path.abspath(each)) for each in workspace.paths_or_defaults)
    is_installed = find.is_never_entered(workspace.project.name(absolute) or "")
    return is_inside and not is_installed and not workspace.settings.is_excluded(path)


def _read(path: Path, data: bytes | None) -> list[Recording]:
    try:
        return [reading.read(os.path.relpath(path), data or b"", named=False)]
    except ReccliError:
        return []


def _is_in(recording: Recording, place: Place) -> bool:
    if recording.test_id:
        test = NodeId.parse(recording.test_id)
        return place.module.as_posix().endswith(f"/{test.file}") and place.holds(Place(place.module, test.names))
    cassette = pytest_names.parse(recording.file)
    if not cassette or not place.module.is_relative_to(cassette.test_folder):
        return False
    if not place.names:
        return cassette.module == place.module.stem
    is_named = place.names[-2:] == cassette.names or place.names[-1:] == cassette.names[:-1]
    return is_named and cassette.module in (None, place.module.stem)


def _replaces(new: Recording, old: Recording, workspace: Workspace) -> bool:
    """Tell whether a recording is a copy of another, is of the same test, or holds the same requests for a test."""
    if new.data == old.data or (new.test_id and new.test_id == old.test_id):
        return True
    if [each.request.body for each in new.exchanges] != [each.request.body for each in old.exchanges]:
        return False
    ownership = new.ownership()
    if ownership.shared:
        return True
    owner = owners.find_owner(new.file, ownership, workspace.project)
    return not owners.look_up_test(owner, workspace.project).is_gone
