"""Ways to spell a path. Nothing here reads a file."""

import os
from pathlib import Path


def relative(path: str | os.PathLike[str], start: str = os.curdir) -> str:
    try:
        return os.path.relpath(path, start)
    except ValueError:  # it is on another drive
        return str(path)


def name_in(root: Path, path: str | Path) -> str | None:
    """Return a path as traces spell it: from the root, with `/` between its steps. Return None if it is outside."""
    full = Path(os.path.abspath(path))
    if not full.is_relative_to(root):
        return None
    return full.relative_to(root).as_posix()
