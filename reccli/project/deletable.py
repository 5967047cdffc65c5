"""Decides which files may be deleted: by default only those that git can give back. Git's index is never touched."""

import os
from collections.abc import Sequence
from pathlib import Path

from reccli.project.git import Git, GitError

_FOR_GOOD = "; --force deletes it for good"
_ORDINARY = "H"  # git does not look for changes in tracked files that have another mark


def find_obstacles(paths: Sequence[str], root: Path, *, force: bool) -> dict[str, str]:
    """Return the reason why a file must not be deleted, for each of the paths that has one."""
    found, names = {}, {}
    for path in paths:
        real = Path(os.path.realpath(path))
        if real.is_relative_to(root):
            names[path] = real.relative_to(root).as_posix()
        else:
            found[path] = "it is outside the project, or behind a link that leads out"
    if force or not names:
        return found

    try:
        marks = {entry[2:]: entry[0] for entry in Git(root).fields("ls-files", "-z", "-v")}
        status = Git(root).fields("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no")
    except GitError:
        return dict.fromkeys(names, "it is not in a git repository" + _FOR_GOOD) | found
    changed = {entry[3:] for entry in status}
    for path, name in names.items():
        if name not in marks:
            found[path] = "it is untracked" + _FOR_GOOD
        elif name in changed or marks[name] != _ORDINARY:
            found[path] = "it has uncommitted changes" + _FOR_GOOD
    return found


def filter_tracked(paths: Sequence[str], root: Path) -> list[str]:
    try:
        known = {root / name for name in Git(root).fields("ls-files", "-z")}
    except GitError:
        return []
    return [path for path in paths if Path(os.path.realpath(path)) in known]


def write_pathspec_file(paths: Sequence[str], root: Path, verb: str) -> str | None:
    """Write paths to a file for git's `--pathspec-from-file`, and return its name.

    That keeps a command about many files short. Each of git's verbs has a file of its own.
    """
    lines = [f":(top,literal){Path(os.path.realpath(path)).relative_to(root).as_posix()}\n" for path in paths]
    if any("\n" in line[:-1] for line in lines):
        return None
    try:
        file = root / Git(root).line("rev-parse", "--git-path", f"reccli-to-{verb}")
        file.write_bytes(os.fsencode("".join(lines)))
    except (GitError, OSError):
        return None
    return os.path.relpath(file)
