"""Lists and reads the files of the project around the recordings, also those that a sparse checkout leaves out."""

import ast
import os
import warnings
from functools import cached_property
from pathlib import Path

from reccli.caching import cached_on_owner
from reccli.project import find, paths, roots
from reccli.project.git import Git, GitError

# A clean filter, such as nbstripout, may give two files one blob although they differ on disk.
_CONVERTED = ":(exclude,attr:!filter !ident !working-tree-encoding)"

# git's marks for files
_OFF_THE_DISK = "S"  # outside a sparse checkout
_UNTRACKED = "?"
_WATCHED_REGULAR_FILE = "H 100"  # with the start of its mode; git notices any change to it


class Project:
    """A project's files at one moment. Each is read on first use, since most runs need few of them."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._git = Git(root)

    def name(self, path: str | Path) -> str | None:
        return paths.name_in(self.root, path)

    @cached_property
    def _index(self) -> list[str] | None:
        """git's entry for each tracked file: its mark, mode, blob and stage, and after a tab its name."""
        try:
            return self._git.fields("ls-files", "-z", "--stage", "-v")
        except GitError:
            return None

    @cached_property
    def _tracked(self) -> dict[Path, str]:
        return {self.root / entry.partition("\t")[2]: entry for entry in self._index or ()}

    @cached_property
    def _departures(self) -> list[str]:
        """The mark and the name of each file that is untracked, or is not as the index has it."""
        return self._git.fields("ls-files", "-z", "-t", "--others", "--modified", "--exclude-standard")

    @cached_property
    def unchanged(self) -> dict[Path, str]:
        """The blob of each regular file whose content is just that blob. The disk need not be asked about these."""
        if self._index is None:
            return {}
        try:
            converted = self._git.fields("--no-literal-pathspecs", "ls-files", "-z", "--", _CONVERTED)
        except GitError:
            return {}
        changed = {self.root / name for name in (*converted, *(entry[2:] for entry in self._departures))}
        watched = [(path, entry) for path, entry in self._tracked.items() if entry.startswith(_WATCHED_REGULAR_FILE)]
        return {path: entry.split(maxsplit=3)[2] for path, entry in watched if path not in changed}

    @cached_property
    def _blobs_off_the_disk(self) -> dict[Path, str]:
        left_out = [entry.partition("\t") for entry in self._index or () if entry[0].upper() == _OFF_THE_DISK]
        return {self.root / name: facts.split()[2] for facts, _, name in left_out}

    def is_tracked(self, path: Path) -> bool:
        return path in self._tracked

    def is_off_the_disk(self, path: Path) -> bool:
        return not os.path.lexists(path) and path in self._blobs_off_the_disk  # in this order, so git seldom runs

    def exists(self, path: Path | str) -> bool:
        return os.path.lexists(path) or self.is_off_the_disk(Path(path))

    @cached_property
    def files(self) -> list[Path]:
        """Every file of the project that git does not ignore, links included."""
        if self._index is None:
            return list(map(Path, find.files_in(str(self.root), all_links=True)))
        untracked = [entry[2:] for entry in self._departures if entry.startswith(_UNTRACKED)]
        found: list[Path] = []
        for path in (*self._tracked, *(self.root / name for name in untracked if not find.is_never_entered(name))):
            if path in self.unchanged:
                found.append(path)
            elif os.path.isdir(path) and not os.path.islink(path):  # another repository within this one
                found += map(Path, find.files_in(str(path), all_links=True))
            elif self.exists(path):
                found.append(path)
        return found

    @cached_property
    def python_files(self) -> list[Path]:
        return [file for file in self.files if file.suffix == ".py"]

    @cached_property
    def links(self) -> dict[Path, Path]:
        """The real path of each symbolic link in the project."""
        links = [file for file in self.files if file not in self.unchanged and os.path.islink(file)]
        return {file: Path(os.path.realpath(file)) for file in links}

    def read(self, path: Path) -> bytes | None:
        try:
            if self.is_off_the_disk(path):
                return self._git.run("cat-file", "blob", self._blobs_off_the_disk[path])
            return path.read_bytes()
        except (OSError, GitError):
            return None

    @cached_on_owner
    def read_text(self, path: Path) -> str:
        """Return a file's text, or an empty one if it cannot be read."""
        return (self.read(path) or b"").decode("utf-8", "replace")

    @cached_on_owner
    def tree(self, path: Path) -> ast.Module | None:
        """Return a Python file's syntax tree, or None if it cannot be read or parsed. The file is never imported."""
        return parse(self.read(path))

    @cached_on_owner
    def committed_tree(self, path: Path) -> ast.Module | None:
        try:
            return parse(self._git.run("cat-file", "blob", f"HEAD:{self.name(path)}"))
        except GitError:
            return None

    @cached_on_owner
    def deleted_modules_in(self, folder: Path) -> list[Path]:
        """Return the Python files that the last commit has in a folder, and that are gone since."""
        try:
            names = self._git.fields("ls-tree", "-z", "--name-only", "HEAD", "--", f"{self.name(folder)}/")
        except GitError:
            return []
        return [self.root / name for name in names if name.endswith(".py") and not self.exists(self.root / name)]

    @cached_on_owner
    def modules_in(self, folder: Path) -> list[Path]:
        off_the_disk = [path for path in self._modules_off_the_disk if path.parent == folder]
        return sorted([*folder.glob("*.py"), *off_the_disk])

    @cached_on_owner
    def modules_below(self, folder: Path) -> list[Path]:
        return [file for file in self.python_files if file.is_relative_to(folder)]

    @cached_on_owner
    def resolve(self, path: str | Path) -> Path:
        """Return an absolute path with its links followed."""
        return Path(os.path.realpath(path))

    @cached_property
    def _modules_off_the_disk(self) -> list[Path]:
        return [path for path in self._blobs_off_the_disk if path.suffix == ".py" and not os.path.lexists(path)]

    @cached_property
    def _by_module_name(self) -> dict[str, list[Path]]:
        found: dict[str, list[Path]] = {}
        for file in self.python_files:
            found.setdefault(file.parent.name if file.stem == "__init__" else file.stem, []).append(file)
        return found

    def modules_named(self, dotted: str) -> list[Path]:
        """Return the project's files that an import could mean. `sys.path` is unknown, so there may be several."""
        steps = tuple(dotted.strip(".").split("."))
        found = []
        for file in self._by_module_name.get(steps[-1], ()):
            module = file.parent if file.stem == "__init__" else file.with_suffix("")
            if module.parts[-len(steps) :] == steps:
                found.append(file)
        return found

    def package_of(self, path: Path) -> Path:
        """Return the nearest folder above a path that is a project of its own, as a package in a monorepo is."""
        for folder in path.parents:
            if folder == self.root or any(self.exists(folder / name) for name in roots.PROJECT_FILES):
                return folder
        return self.root

    @cached_property
    def renamed(self) -> dict[Path, Path]:
        """The new path of each file that was renamed since the last commit, by its old path."""
        try:
            names = self._git.find_renames_since_head()
        except GitError:
            return {}
        return {self.root / old: self.root / new for old, new in names.items()}


def parse(source: bytes | None) -> ast.Module | None:
    if source is None:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def is_test_module(file: Path) -> bool:
    return file.stem.startswith("test") or file.stem.endswith("_test")
