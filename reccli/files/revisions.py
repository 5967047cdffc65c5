"""The files that differ between two git revisions, or between one revision and the working tree."""

import os
import posixpath
from collections.abc import Sequence

from reccli.errors import ReccliError
from reccli.files import file_sets
from reccli.files.file_sets import DiskFile, FileSet, GitFile
from reccli.files.git import ChangedFile, Git
from reccli.files.paths import relative


class RevisionDiff:
    """The `old` and the `new` version of each changed file, by its path from the top of the repository."""

    def __init__(self, git: Git, revisions: str, paths: Sequence[str]) -> None:
        old_name, dots, new_name = revisions.replace("...", "..").partition("..")
        self.old_name = old_name or "HEAD"
        self.new_name = (new_name or "HEAD") if dots else None  # None stands for the working tree
        self._git = git
        changed = git.list_changed(revisions, paths)
        self._old_revision = git.find_older_end(revisions)
        self.old, self.new = self._open_both_sides(changed)

    def on_disk(self, path: str) -> str:
        """Turn a path from the top of the repository into one from the current folder."""
        return relative(os.path.join(self._git.top, path))

    def list_untouched_beside(self, label: str) -> list[DiskFile | GitFile]:
        """Return the files in a new file's folder that were there before, and are still the same."""
        path = next(path for path, file in self.new.items() if file.label == label)
        folder = posixpath.dirname(path)
        try:
            before = file_sets.find_in_git(self._git, f"{self._old_revision}:{folder}")
        except ReccliError:  # the folder is new too
            return []
        assert isinstance(before, dict)
        untouched = []
        for name, file in before.items():
            if "/" not in name and posixpath.join(folder, name) not in self.old:
                untouched.append(file)
        return untouched

    def _open_both_sides(self, changed: Sequence[ChangedFile]) -> tuple[FileSet, FileSet]:
        old: FileSet = {}
        new: FileSet = {}
        filtered = self._git.find_filtered(file.path for file in changed)
        for file in changed:
            path, is_filtered = file.path, file.path in filtered
            if file.old:
                label = f"{self.old_name}:{path}"
                old[path] = GitFile(label, self._git, self._old_revision, path, file.old, is_filtered)
            if file.new and self.new_name:
                new[path] = GitFile(f"{self.new_name}:{path}", self._git, self.new_name, path, file.new, is_filtered)
            elif file.new and os.path.isfile(self.on_disk(path)):
                new[path] = DiskFile(self.on_disk(path))
        return old, new
