"""Reads the commit that is being made. In a hook, git names its index, also for `commit -a` and `commit PATH`."""

import ast
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from reccli.project.git import Git, GitError
from reccli.project.source_tree import Project, parse


class ChangedModules(NamedTuple):
    before: dict[Path, ast.Module]
    after: dict[Path, ast.Module]
    renamed: dict[Path, Path]


class PendingCommit:
    """Outside a repository, it changes nothing."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._git = Git(project.root)

    def _ask(self, *arguments: str) -> list[str]:
        try:
            return self._git.fields(*arguments)
        except GitError:
            return []

    def _list_changes(self, command: str, *arguments: str) -> dict[Path, str]:
        output = self._ask(command, "--name-status", "-z", "--no-renames", *arguments)
        return {self._project.root / name: letter for letter, name in zip(output[::2], output[1::2], strict=True)}

    @cached_property
    def staged(self) -> dict[Path, str]:
        """git's letter for each file that the commit changes, such as D for a deleted one."""
        return self._list_changes("diff-index", "--cached", "HEAD", "--")

    @cached_property
    def touched(self) -> set[Path]:
        """The files that differ from the last commit, in this one or on disk."""
        return {*self.staged, *self._list_changes("diff", "HEAD", "--")}

    def list_deleted_on_disk(self) -> list[Path]:
        """Return the files that the commit keeps, although they are gone from the working tree."""
        return [self._project.root / name for name in self._ask("ls-files", "-z", "--deleted")]

    @cached_property
    def untracked(self) -> list[Path]:
        return [self._project.root / name for name in self._ask("ls-files", "-z", "--others", "--exclude-standard")]

    @cached_property
    def parents(self) -> list[str]:
        found = []
        for name in ("HEAD", "MERGE_HEAD"):
            try:
                found.append(self._git.line("rev-parse", "--verify", "--quiet", name))
            except GitError:
                break
        return found

    def read(self, revision: str, path: Path) -> bytes | None:
        """Return a file as a revision has it, or as the commit does if the revision is empty."""
        name = f"{revision}:{self._project.name(path)}"
        try:
            return None if "\n" in name else self._git.read_blob(name)
        except (GitError, ValueError):  # the second is git's "missing", after a name with a space in it
            return None

    def is_new(self, path: str) -> bool:
        return self.read("HEAD", Path(os.path.abspath(path))) is None

    def is_fresh(self, path: str) -> bool:
        """Tell whether a file is new, and is not just another file that was moved there."""
        return self.is_new(path) and self._project.read(Path(path)) not in self._deleted_contents

    @cached_property
    def _deleted_contents(self) -> set[bytes | None]:
        return {self.read("HEAD", path) for path in self.touched if not self._project.exists(path)}

    def find_last_change(self, word: str, files: Sequence[Path]) -> str | None:
        """Return the last commit that added a word to some files, or removed it from them."""
        pattern, names = f"-S{word}([^A-Za-z0-9_]|$)", map(str, files)
        options = ("-1", "-z", "--format=%H", "--pickaxe-regex", "--no-patch", "--no-follow")
        found = self._ask("--literal-pathspecs", "log", *options, pattern, "--", *names) if files else []
        return found[0] if found else None

    def compare_past(self, revision: str) -> ChangedModules:
        changed = self._list_changes("diff-tree", "-r", f"{revision}^", revision, "--", "*.py")
        return ChangedModules(self._parse(f"{revision}^", changed), self._parse(revision, changed), {})

    def compare_staged(self, parent: str) -> ChangedModules:
        changed = self._list_changes("diff-index", "--cached", parent, "--", "*.py")
        options = ("--cached", "--name-status", "-z", "--find-renames", "--diff-filter=R")
        output = self._ask("diff-index", *options, parent, "--", "*.py")
        root = self._project.root
        renamed = {root / old: root / new for old, new in zip(output[1::3], output[2::3], strict=True)}
        return ChangedModules(self._parse(parent, changed), self._parse("", changed), renamed)

    def compare_working_tree(self, parent: str) -> ChangedModules:
        """Compare a parent with the files on disk, whether or not they are staged or even tracked."""
        changed = self._list_changes("diff-index", parent, "--", "*.py")
        paths = [*changed, *(path for path in self.untracked if path.suffix == ".py")]
        after = {path: tree for path in paths if (tree := self._project.tree(path))}
        return ChangedModules(self._parse(parent, changed), after, {})

    def _parse(self, revision: str, changed: dict[Path, str]) -> dict[Path, ast.Module]:
        return {path: tree for path in changed if (tree := parse(self.read(revision, path)))}
