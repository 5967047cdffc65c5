"""Sets of recordings to compare, by name: a file, a folder, or either at a git revision."""

import os
import posixpath
from dataclasses import dataclass
from pathlib import PurePath

from reccli import limits
from reccli.errors import NotARecording, ReccliError, about
from reccli.files import find, git, load, settings
from reccli.recording import reading
from reccli.recording.reading import Recording


@dataclass(frozen=True)
class Item:
    label: str  # a path, or `REV:path`
    named: bool = False
    blob: str | None = None
    filtered_as: str | None = None  # the path whose git filter the blob goes through
    content: bytes | None = None  # of standard input or a pipe, which can be read only once

    def data(self) -> bytes:
        if self.content is not None:
            return self.content
        if self.blob is None:
            return load.read_bytes(self.label, named=self.named)
        with about(self.label):
            if self.filtered_as:
                data = git.filtered_blob(self.blob, self.filtered_as)
            else:
                data = git.blob(self.blob)
            if len(data) <= limits.FILE_BYTES:
                return data
            if self.named:
                raise load.too_large()
            raise NotARecording("not a recording")

    def load(self) -> Recording:
        if self.content is None and self.blob is None:
            return load.load(self.label, named=self.named)
        return reading.read(self.label, self.data(), named=self.named, beside=self._beside)

    def _beside(self, name: str) -> bytes | None:
        if self.blob is None:
            return None
        revision, _, path = self.label.partition(":")
        try:
            found = _in_git(f"{revision}:{posixpath.normpath(posixpath.join(posixpath.dirname(path), name))}")
        except ReccliError:
            return None
        return found.data() if isinstance(found, Item) else None


FileSet = dict[str, Item]


def operand(name: str) -> Item | FileSet:
    if os.path.isdir(name):
        return _folder(name)
    if ":" in name and not os.path.lexists(name) and not PurePath(name).drive:
        return _in_git(name)
    path = find.resolve(name)
    if os.path.isfile(path):
        return Item(path, named=True)
    return Item(path, named=True, content=load.read_bytes(path))


def _in_git(name: str) -> Item | FileSet:
    found = git.find_object(name)
    if found.type == "blob":
        return _blob(name, found.id, found.path, git.with_filter([found.path]), named=True)
    prefix = name if name.endswith((":", "/")) else name + "/"
    blobs = git.tree(found.id)
    from_top = {path: posixpath.normpath(posixpath.join(found.path, path)) for path in blobs}
    filtered = git.with_filter(from_top.values())
    return {path: _blob(prefix + path, blob, from_top[path], filtered) for path, blob in blobs.items()}


def _blob(label: str, id_: str, path: str, filtered: set[str], *, named: bool = False) -> Item:
    return Item(label, named, id_, path if path in filtered else None)


def _folder(folder: str) -> FileSet:
    items = {}
    for target in find.targets([folder]):
        if isinstance(target, ReccliError):
            raise target
        items[PurePath(target.path).relative_to(folder).as_posix()] = Item(target.path)
    return items


def revisions(spec: str, paths: list[str]) -> tuple[FileSet, FileSet]:
    """The files that differ across `REV..REV`, or between `REV` and the working tree."""
    old_name, dots, new_name = spec.replace("...", "..").partition("..")
    old, new, top = FileSet(), FileSet(), git.top()
    changed = git.changed_files(spec, paths)
    filtered = git.with_filter(file.path for file in changed)
    for file in changed:
        on_disk = settings.relative(os.path.join(top, file.path))
        if file.old:
            old[file.path] = _blob(f"{old_name or 'HEAD'}:{file.path}", file.old, file.path, filtered)
        if file.new and dots:
            new[file.path] = _blob(f"{new_name or 'HEAD'}:{file.path}", file.new, file.path, filtered)
        elif file.new and os.path.isfile(on_disk):
            new[file.path] = Item(on_disk)
    return old, new


def untouched_beside(spec: str, old: FileSet, new: FileSet, label: str) -> list[Item]:
    """The files in a new file's folder that were there before, and are still the same."""
    path = next(path for path, item in new.items() if item.label == label)
    folder = posixpath.dirname(path)
    try:
        found = _in_git(f"{git.older_end(spec)}:{folder}")
    except ReccliError:  # the folder is new too
        return []
    assert isinstance(found, dict)
    return [item for name, item in found.items() if "/" not in name and posixpath.join(folder, name) not in old]


def with_their_folders(paths: list[str]) -> list[str]:
    """A file's neighbours may be other turns of its test."""
    for path in paths:
        if not os.path.exists(path):
            raise ReccliError("no such file or folder", file=path)
    return [path if os.path.isdir(path) else os.path.dirname(path) or os.curdir for path in paths]
