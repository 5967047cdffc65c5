"""Finds the root folder of a project."""

import os
from collections.abc import Sequence
from pathlib import Path

from reccli.project.settings import SettingsFinder

PROJECT_FILES = ("pytest.ini", "pyproject.toml", "setup.cfg", "setup.py", "tox.ini")


def find_repository(start: Path) -> Path | None:
    """Return the top of the nearest git repository in or above a folder, or None."""
    return next((folder for folder in (start, *start.parents) if (folder / ".git").exists()), None)


def _find_from(start: Path, settings: SettingsFinder) -> Path:
    """Return the top of the git repository, or else the folder of the settings or of pytest's configuration."""
    if top := find_repository(start):
        return top
    if configured := settings.for_folder(str(start)).folder:
        return Path(configured)
    for folder in (start, *start.parents):
        if any((folder / name).exists() for name in PROJECT_FILES):
            return folder
    return start


def find_root(paths: Sequence[str], settings: SettingsFinder) -> Path:
    """Return the root of the current project, or of another project if all the paths are in that one."""
    root = _find_from(Path.cwd(), settings)
    for path in paths:
        if Path(os.path.abspath(path)).is_relative_to(root) or Path(os.path.realpath(path)).is_relative_to(root):
            return root
    if not paths:
        return root
    first = Path(os.path.realpath(paths[0]))
    return _find_from(first if first.is_dir() else first.parent, settings)
