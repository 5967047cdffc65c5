"""The files that `diff` and `restore` compare: on disk or in git, alone or as a set by name."""

import os
import posixpath
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePath
from typing import TypeAlias

from reccli import containers, limits
from reccli.errors import NotARecording, ReccliError, about
from reccli.meaning.operands import FileVersion
from reccli.project import find, load
from reccli.project.git import Git
from reccli.project.settings import SettingsFinder
from reccli.recording import reading
from reccli.recording.reading import Recording


@dataclass(frozen=True)
class DiskFile:
    label: str  # its path
    named: bool = False
    content: bytes | None = None  # of standard input or a pipe, which can be read only once

    def data(self) -> bytes:
        if self.content is not None:
            return self.content
        return load.read_bytes(self.label, named=self.named)

    def load(self) -> Recording:
        if self.content is not None:
            return reading.read(self.label, self.content, named=self.named)
        return load.load(self.label, named=self.named)

    def parse(self, data: bytes) -> Recording:
        return load.parse(self.label, data, named=self.named)


@dataclass(frozen=True)
class GitFile:
    label: str  # `REV:path`
    git: Git
    revision: str
    path: str  # from the top of the repository
    blob: str
    is_filtered: bool  # git stores it through a filter, such as LFS
    named: bool = False

    def data(self) -> bytes:
        with about(self.label):
            if self.is_filtered:
                data = self.git.read_filtered_blob(self.blob, self.path)
            else:
                data = self.git.read_blob(self.blob)
            if len(data) <= limits.FILE_BYTES:
                return data
            if self.named:
                raise load.too_large()
            raise NotARecording("not a recording")

    def load(self) -> Recording:
        return reading.read(self.label, self.data(), named=self.named, beside=self._read_beside)

    def _read_beside(self, name: str) -> bytes | None:
        path = posixpath.normpath(posixpath.join(posixpath.dirname(self.path), name))
        try:
            found = find_in_git(self.git, f"{self.revision}:{path}")
        except ReccliError:
            return None
        if isinstance(found, GitFile):
            return found.data()
        return None


class KeptFile:
    """A file that is parsed only once, since a summary goes back to each file, and to A's for every other side."""

    def __init__(
        self, file: FileVersion, recording: Recording | None = None, *, is_paired_by_name: bool = False
    ) -> None:
        """A file that `is_paired_by_name` is seldom needed again, so it is kept only if that looks likely."""
        self.label, self.named = file.label, file.named
        self._file = file
        self._recording = recording
        self._is_paired_by_name = is_paired_by_name
        self.is_plain = False  # it is known to hold neither results nor logprobs

    def data(self) -> bytes:
        return self._file.data()

    def load(self) -> Recording:
        if self._recording:
            return self._recording
        if self._is_paired_by_name:
            self._is_paired_by_name = False  # if it is asked for again after all, it is kept then
            self.is_plain = True  # also if it turns out to be no recording
            recording = self._file.load()
            self.is_plain = not any(each.origin or each.has_logprobs for each in recording.exchanges)
            self._recording = None if self.is_plain else recording
            return recording
        self._recording = self._file.load()
        return self._recording


FileSet: TypeAlias = dict[str, DiskFile | GitFile]


def find_operand(name: str, git: Git, settings: SettingsFinder) -> DiskFile | GitFile | FileSet:
    """Return the file or the folder that one argument of `diff` names."""
    if os.path.isdir(name):
        return without_bodies(_list_folder(name, settings))
    if ":" in name and not os.path.lexists(name) and not PurePath(name).drive:
        found = find_in_git(git, name)
        return without_bodies(found) if isinstance(found, dict) else found
    path = find.resolve(name, settings)
    if os.path.isfile(path):
        return DiskFile(path, named=True)
    return DiskFile(path, named=True, content=load.read_bytes(path))


def find_in_git(git: Git, name: str) -> GitFile | FileSet:
    """Return the file or the folder that `REV:path` names."""
    found = git.find_object(name)
    revision = name.partition(":")[0]
    if found.type == "blob":
        is_filtered = bool(git.find_filtered([found.path]))
        return GitFile(name, git, revision, found.path, found.id, is_filtered, named=True)
    prefix = name if name.endswith((":", "/")) else name + "/"
    blobs = git.list_blobs(found.id)
    from_top = {inner: posixpath.normpath(posixpath.join(found.path, inner)) for inner in blobs}
    filtered = git.find_filtered(from_top.values())
    files: FileSet = {}
    for inner, path in from_top.items():
        files[inner] = GitFile(prefix + inner, git, revision, path, blobs[inner], path in filtered)
    return files


def _list_folder(folder: str, settings: SettingsFinder) -> FileSet:
    files: FileSet = {}
    start = os.path.join(folder, "")
    for target in find.targets([folder], settings):
        if isinstance(target, ReccliError):
            raise target
        files[target.path.removeprefix(start).replace(os.sep, "/")] = DiskFile(target.path)
    return files


def without_bodies(files: FileSet) -> FileSet:
    """Leave out the files that hold the bodies of other files in the set."""
    homes = find_body_homes(files)
    bodies = set()
    for name, file in files.items():
        if any(PurePath(name).is_relative_to(home) for home in homes):
            bodies.update(list_bodies(name, file))
    return {name: file for name, file in files.items() if name not in bodies}


def find_body_homes(names: Iterable[str]) -> set[str]:
    """Return the files and folders whose recordings may keep a body in any of these files."""
    folders = {posixpath.dirname(name) for name in names}
    return {home for folder in folders if (home := containers.recordings_for_bodies(folder))}


def list_bodies(name: str, file: DiskFile | GitFile) -> list[str]:
    """Return the names that a file's bodies have in its set."""
    try:
        return [PurePath(path).as_posix() for path in reading.list_body_files(name, file.data())]
    except ReccliError:  # it is reported when it is compared
        return []
