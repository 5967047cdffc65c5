"""Where a project starts."""

import os
from functools import cache
from pathlib import Path

from reccli.files import settings

PROJECT_FILES = ("pytest.ini", "pyproject.toml", "setup.cfg", "setup.py", "tox.ini")


@cache
def of_folder(start: Path) -> Path:
    """The top of the git repository; else the folder of the settings, or of the nearest pytest configuration."""
    folders = [start, *start.parents]
    for folder in folders:
        if (folder / ".git").exists():
            return folder
    if configured := settings.nearest(str(start)).folder:
        return Path(configured)
    for folder in folders:
        if any((folder / name).exists() for name in PROJECT_FILES):
            return folder
    return start


def of_paths(paths: list[str]) -> Path:
    """The current project, unless the paths are all in another."""
    root = of_folder(Path.cwd())
    for path in paths:
        if Path(os.path.abspath(path)).is_relative_to(root) or Path(os.path.realpath(path)).is_relative_to(root):
            return root
    if not paths:
        return root
    first = Path(os.path.realpath(paths[0]))
    return of_folder(first if first.is_dir() else first.parent)


def name_in(root: Path, path: str | Path) -> str | None:
    """A path as files that are committed or shared spell it."""
    full = Path(os.path.abspath(path))
    if not full.is_relative_to(root):
        return None
    return full.relative_to(root).as_posix()
