"""Sets of recordings to compare, by name: a file, a folder, or either at a git revision."""

import os
from pathlib import PurePath
from typing import NamedTuple

from reccli import limits
from reccli.errors import NotARecording, ReccliError, about
from reccli.files import find, git, load, settings
from reccli.recording import reading
from reccli.recording.reading import Recording


class Item(NamedTuple):
    label: str  # a path, or `REV:path`
    blob: str | None = None
    named: bool = False
    content: bytes | None = None  # of standard input or a pipe, which can be read only once

    def load(self) -> Recording:
        if self.content is not None:
            return reading.read(self.label, self.content)
        if self.blob is None:
            return load.load(self.label, named=self.named)
        data = git.blob(self.blob)
        if len(data) > limits.FILE_BYTES:
            with about(self.label):
                raise load.too_large() if self.named else NotARecording("not a recording")
        return reading.read(self.label, data, named=self.named)


FileSet = dict[str, Item]


def operand(name: str) -> Item | FileSet:
    if os.path.isdir(name):
        return _folder(name)
    if ":" not in name or os.path.lexists(name) or PurePath(name).drive:
        path = find.resolve(name)
        return Item(path, named=True, content=None if os.path.isfile(path) else load.read_bytes(path))
    id_, kind = git.find_object(name)
    if kind == "blob":
        return Item(name, id_, named=True)
    prefix = name if name.endswith((":", "/")) else name + "/"
    return {path: Item(prefix + path, blob) for path, blob in git.tree(id_).items()}


def _folder(folder: str) -> FileSet:
    file_set = {}
    for target in find.targets([folder]):
        if isinstance(target, ReccliError):
            raise target
        file_set[PurePath(target.path).relative_to(folder).as_posix()] = Item(target.path)
    return file_set


def revisions(spec: str, paths: list[str]) -> tuple[FileSet, FileSet]:
    """The files that differ across `REV..REV`, or between `REV` and the working tree."""
    old_name, dots, new_name = spec.replace("...", "..").partition("..")
    old, new, top = FileSet(), FileSet(), git.top()
    for path, before, after in git.differences(spec, paths):
        on_disk = settings.relative(os.path.join(top, path))
        if before:
            old[path] = Item(f"{old_name or 'HEAD'}:{path}", before)
        if after and dots:
            new[path] = Item(f"{new_name or 'HEAD'}:{path}", after)
        elif after and os.path.isfile(on_disk):
            new[path] = Item(on_disk)
    return old, new
