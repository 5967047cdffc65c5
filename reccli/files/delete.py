"""Delete files, by default only those that git can give back. Git's index is never touched."""

import os
from collections.abc import Sequence
from pathlib import Path

from reccli.errors import Refused, about
from reccli.files import git

_FOR_GOOD = "; --force deletes it for good"


def obstacles(paths: Sequence[str], root: Path, *, force: bool) -> dict[str, str]:
    """Why each of some files must stay."""
    real = {path: Path(os.path.realpath(path)) for path in paths}
    found = {
        path: "it is outside the project, or behind a link that leads out"
        for path in paths
        if not real[path].is_relative_to(root)
    }
    if force:
        return found
    try:
        # `H` marks an ordinary tracked file. Git does not look for changes in those with other marks.
        tracked = {entry[2:]: entry[0] for entry in git.fields("ls-files", "-z", "-v", folder=str(root))}
        status = git.fields("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", folder=str(root))
    except git.GitError:
        return dict.fromkeys(paths, "it is not in a git repository" + _FOR_GOOD) | found
    changed = {entry[3:] for entry in status}
    for path in (path for path in paths if path not in found):
        name = real[path].relative_to(root).as_posix()
        if name not in tracked:
            found[path] = "it is untracked" + _FOR_GOOD
        elif name in changed or tracked[name] != "H":
            found[path] = "it has uncommitted changes" + _FOR_GOOD
    return found


def tracked(paths: Sequence[str], root: Path) -> list[str]:
    try:
        known = {root / name for name in git.fields("ls-files", "-z", folder=str(root))}
    except git.GitError:
        return []
    return [path for path in paths if Path(os.path.realpath(path)) in known]


def delete(path: str, size: int, modified: int) -> None:
    with about(path):
        status = os.lstat(path)
        if (status.st_size, status.st_mtime_ns) != (size, modified):
            raise Refused("it changed while it was being judged, so it stays", "Run the command again.")
        os.unlink(path)
