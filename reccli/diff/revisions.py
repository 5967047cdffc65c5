"""The files that differ between two git revisions, or between one revision and the working tree."""

import os
import posixpath
from collections.abc import Collection, Sequence

from reccli.diff import file_sets
from reccli.diff.file_sets import DiskFile, FileSet, GitFile
from reccli.errors import ReccliError
from reccli.project.git import ChangedFile, Git
from reccli.project.paths import relative


class RevisionDiff:
    """The `old` and the `new` version of each changed file, by its path from the top of the repository.

    A recording counts as changed if one of its body files is.
    """

    def __init__(self, git: Git, revisions: str, paths: Sequence[str]) -> None:
        old_name, dots, new_name = revisions.replace("...", "..").partition("..")
        self.old_name = old_name or "HEAD"
        self.new_name = (new_name or "HEAD") if dots else None  # None stands for the working tree
        self._git = git
        self._revisions = revisions
        self._paths = paths
        changed = self._list_changed()
        self._old_revision = git.find_older_end(revisions)
        self.changed_submodules = [self.on_disk(path) for path, file in changed.items() if file.is_submodule]
        changed |= self._list_changed_through_bodies(changed)
        old, new = self._open_both_sides(list(changed.values()))
        self.old = file_sets.without_bodies(old)
        self.new = file_sets.without_bodies(new)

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

    def list_seen(self, paths: Sequence[str]) -> set[str]:
        """Return the real paths of the files under some paths that git compared, whether or not they changed."""
        seen = self._git.list_committed(self._old_revision, paths)
        if self.new_name:
            seen += self._git.list_committed(self.new_name, paths)
        else:  # a committed file that is still on disk counts only while git watches it
            seen = [path for path in seen if not os.path.lexists(self.on_disk(path))]
            seen += self._git.list_watched(paths) + self._git.list_untracked(paths)
        return {os.path.normpath(os.path.join(self._git.top, path)) for path in seen if not path.endswith("/")}

    def _list_changed(self) -> dict[str, ChangedFile]:
        """Return the changed files by path. In the working tree untracked files count, as a re-recording makes some."""
        changed = {file.path: file for file in self._git.list_changed(self._revisions, self._paths)}
        if not self.new_name:
            for path in self._git.list_untracked(self._paths):
                changed[path] = ChangedFile(path, changed[path].old if path in changed else None, "0")
        return changed

    def _list_changed_through_bodies(self, asked_for: Collection[str]) -> dict[str, ChangedFile]:
        """Return the recordings that have a changed body, where either the recording or that body was asked for."""
        anywhere = {file.path: file for file in self._git.list_changed(self._revisions)}
        changed_paths = {*anywhere, *asked_for}
        homes = file_sets.find_body_homes(changed_paths)
        if not homes:
            return {}
        blobs = self._git.list_blobs(self._old_revision, *homes)
        candidates = [anywhere.get(path) or ChangedFile(path, blob, blob) for path, blob in blobs.items()]
        committed, _ = self._open_both_sides(candidates)
        under_the_paths = set(self._git.list_committed(self._old_revision, self._paths))
        found = {}
        for file in candidates:
            bodies = changed_paths.intersection(file_sets.list_bodies(file.path, committed[file.path]))
            is_wanted = file.path in under_the_paths or not bodies.isdisjoint(asked_for)
            if bodies and is_wanted and file.path not in asked_for:
                found[file.path] = file
        return found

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
