"""Compares git revisions for `diff --git` and `restore`, and says which recordings git could not look at."""

import os
from collections.abc import Sequence
from pathlib import Path

from reccli.diff.revisions import RevisionDiff
from reccli.errors import ReccliError
from reccli.project import load
from reccli.project.find import Target
from reccli.project.workspace import Workspace
from reccli.recording.reading import Recording

_WHY_UNSEEN = "git does not see it, as it is ignored, in a submodule or behind a link"


def compare_with_git(workspace: Workspace, revisions: str, paths: Sequence[str]) -> RevisionDiff:
    """Return the files that differ, and report what git passed over, so that silence means no difference."""
    changed = RevisionDiff(workspace.git, revisions, paths)
    for submodule in changed.changed_submodules:
        workspace.reporter.warn(f"{submodule}: this submodule changed, and was not compared; run the command inside it")
    if workspace.paths_or_defaults == [os.curdir] and not workspace.paths:  # ignored files are ignored on purpose
        return changed
    seen = changed.list_seen(paths)
    blind_paths = _find_blind_paths(workspace, changed, seen)
    for path in blind_paths:
        hint = "It may be ignored, in a submodule, behind a link or misspelt."
        workspace.reporter.fail(ReccliError("not compared: git has no file there", hint, file=path))
    if not changed.new_name:
        unseen = _find_unseen_recordings(workspace, seen, [*blind_paths, *changed.changed_submodules])
        workspace.reporter.warn_of_many([f"{file}: not compared: {_WHY_UNSEEN}" for file in unseen])
    return changed


def _find_blind_paths(workspace: Workspace, changed: RevisionDiff, seen: set[str]) -> list[str]:
    """Return the paths that the user named, and under which git compared nothing. An empty folder hides nothing."""
    seen_or_above = {Path(file) for file in seen}
    for folder in {file.parent for file in seen_or_above}:
        seen_or_above.update([folder, *folder.parents])
    blind = []
    for path in workspace.paths:
        if Path(os.path.realpath(path)) in seen_or_above or (os.path.isdir(path) and not os.listdir(path)):
            continue
        if os.path.lexists(path) or not changed.list_seen([path]):  # it may be a pattern, which only git can match
            blind.append(path)
    return blind


def _find_unseen_recordings(workspace: Workspace, seen: set[str], reported: Sequence[str]) -> list[str]:
    folders = [os.path.abspath(path) for path in reported]
    unseen = []
    for file in workspace.find_files():
        is_reported = any(Path(os.path.abspath(file)).is_relative_to(folder) for folder in folders)
        if not is_reported and os.path.realpath(file) not in seen:
            unseen.append(Target(file, named=False))
    return [result for result in load.each(unseen, _path_of) if isinstance(result, str)]


def _path_of(recording: Recording) -> str:
    return recording.file
