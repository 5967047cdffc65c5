"""Tells which files any program read during some time, from their access times.

Most systems renew an access time only while it is older than the modification time, so each is first set back.
"""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from reccli.project import roots
from reccli.project.git import Git, GitError

_SET_BACK_BY_NS = 10 * 10**9  # more than the coarsest step of a file system's clock


@contextmanager
def watching(files: Iterable[Path]) -> Iterator[dict[Path, bool]]:
    """Yield a mapping that says, once the block has ended, whether each file was read or written within it.

    It leaves out the files whose access times cannot be set, or do not move.
    """
    was_read: dict[Path, bool] = {}
    on_each_device = _group_by_device(files)
    try:
        before: dict[Path, tuple[int, int] | None] = {}
        for group in on_each_device:
            before |= _set_back_together(group)
        yield was_read
        was_read.update((file, _read_times(file) != times) for file, times in before.items())
    finally:
        _refresh_git({file.parent for group in on_each_device for file in group})


@contextmanager
def unnoticed(files: Iterable[Path]) -> Iterator[None]:
    """Hide what is read within the block from a process that is watching these files."""
    unread = list(filter(_is_set_back, files))
    try:
        yield
    finally:
        for file in unread:
            _set_back(file)


def make_git_environment() -> dict[str, str]:
    """Return variables under which git does not read a file just because its access time was set."""
    count = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    return {
        "GIT_CONFIG_COUNT": str(count + 1),
        f"GIT_CONFIG_KEY_{count}": "core.trustctime",
        f"GIT_CONFIG_VALUE_{count}": "false",
    }


def _group_by_device(files: Iterable[Path]) -> list[list[Path]]:
    if sys.platform == "win32":  # NTFS may renew an access time an hour late, or never
        return []
    groups: dict[int, list[Path]] = {}
    for file in files:
        with suppress(OSError):
            if not file.is_symlink():  # it may lead out of the project
                groups.setdefault(file.stat().st_dev, []).append(file)
    return list(groups.values())


def _set_back_together(files: list[Path]) -> dict[Path, tuple[int, int] | None]:
    """Set back the access times of one device's files, and return their times as they then are."""
    canary = next(filter(_set_back, files), None)
    if canary is None or not _shows_a_read(canary):
        return {}
    return {file: _read_times(file) for file in files if _set_back(file)}


def _set_back(file: Path) -> bool:
    try:
        modified = file.stat().st_mtime_ns
        os.utime(file, ns=_set_back_times(modified))
    except OSError:  # it is another user's, or the device is read-only
        return False
    return True


def _is_set_back(file: Path) -> bool:
    times = _read_times(file)
    if times is None:
        return False
    _, modified = times
    return times == _set_back_times(modified)


def _set_back_times(modified: int) -> tuple[int, int]:
    return max(modified - _SET_BACK_BY_NS, 0), modified


def _shows_a_read(file: Path) -> bool:
    before = _read_times(file)
    with suppress(OSError):
        file.read_bytes()
    return _read_times(file) != before


def _read_times(file: Path) -> tuple[int, int] | None:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_atime_ns, status.st_mtime_ns


def _refresh_git(folders: set[Path]) -> None:
    """Let git see that the files are as they were. Until then, `git diff-index` would list them as changed."""
    for top in set(filter(None, map(roots.find_repository, folders))):
        with suppress(GitError):
            Git(top).run("update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh")
