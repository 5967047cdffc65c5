"""Adds to a file again and again, at a cost that does not grow with it. The file is whole at every moment.

Each new version is swapped in by a rename. The version that it displaces is kept as a spare, and the next version is
made by bringing that spare up to date, in place of copying the whole file.
"""

import glob
import os
import shutil
import tempfile
import zlib
from contextlib import suppress
from typing import TypeAlias

from reccli.errors import about
from reccli.project import locks
from reccli.project.find import TEMPORARY_SUFFIX

Stamp: TypeAlias = tuple[int, int, int, int] | None  # None for a file that is missing

_WORTH_A_SPARE = 1 << 16  # bytes


def read_stamp(path: str) -> Stamp:
    """Return what changes whenever a file does."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def remove_spares(path: str) -> None:
    """Remove the spares that a killed process left beside a file. A process that still runs makes itself a new one."""
    folder = os.path.dirname(os.path.abspath(path))
    with locks.locked(folder), suppress(OSError):
        for name in glob.glob(f"{_prefix_of_spares(path)}*{TEMPORARY_SUFFIX}", root_dir=folder):
            os.unlink(os.path.join(folder, name))


def _prefix_of_spares(path: str) -> str:
    """The file's own name may be too long to add to."""
    return f".{zlib.crc32(os.fsencode(os.path.basename(path))):08x}-"


class GrowingFile:
    """A file that reccli has just written, and that grows before its `tail`."""

    def __init__(self, path: str, size: int, tail: bytes) -> None:
        self._path = path
        self._tail = tail
        self._end = size - len(tail)
        self._spare: str | None = None
        self._spare_lacks = b""
        self.stamp = read_stamp(path)

    def is_as_written(self) -> bool:
        stamp = read_stamp(self._path)
        return stamp is not None and stamp == self.stamp and stamp[1] == self._end + len(self._tail)

    def insert(self, data: bytes) -> bool:
        """Add some bytes before the tail. Return False, and add nothing, if something else has changed the file."""
        with about(self._path), locks.locked(os.path.dirname(self._path)):
            if not self.is_as_written():
                self.drop_spare()
                return False
            try:
                self._swap_in(data)
            except OSError:
                self.drop_spare()
                raise
            self.stamp = read_stamp(self._path)
        return True

    def drop_spare(self) -> None:
        if self._spare:
            with suppress(OSError):
                os.unlink(self._spare)
        self._spare, self._spare_lacks = None, b""

    def _swap_in(self, data: bytes) -> None:
        if self._spare is None or not os.path.exists(self._spare):
            self._spare, self._spare_lacks = self._make_temporary(), b""
            shutil.copyfile(self._path, self._spare)
        shutil.copymode(self._path, self._spare)
        with open(self._spare, "r+b") as file:
            file.seek(self._end - len(self._spare_lacks))
            file.write(self._spare_lacks + data + self._tail)
            file.flush()
            os.fsync(file.fileno())
        displaced = self._link_to_present_version()
        os.replace(self._spare, self._path)
        self._spare, self._spare_lacks = displaced, data
        self._end += len(data)

    def _link_to_present_version(self) -> str | None:
        if self._end < _WORTH_A_SPARE or os.stat(self._path).st_nlink > 1:  # another's link must not change
            return None
        link = self._make_temporary()
        os.unlink(link)
        try:
            os.link(self._path, link)
        except OSError:  # not every file system has links
            return None
        return link

    def _make_temporary(self) -> str:
        handle, path = tempfile.mkstemp(TEMPORARY_SUFFIX, _prefix_of_spares(self._path), os.path.dirname(self._path))
        os.close(handle)
        return path
