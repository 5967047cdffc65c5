"""Expands `*` and `~` in paths, which the shells of Windows leave to each program."""

import os
from collections.abc import Sequence


def expand(paths: str | Sequence[str] | None) -> str | list[str] | None:
    """Return what each of some paths matches. A single path is expanded only if it stands for one file."""
    if isinstance(paths, str):
        first, *others = _list_matches(paths)
        return paths if others else first
    return [match for path in paths for match in _list_matches(path)] if paths else None


def _list_matches(path: str) -> list[str]:
    from glob import glob

    path = os.path.expanduser(path)
    if os.path.lexists(path):  # a cassette's name often has brackets
        return [path]
    return sorted(glob(path, recursive=True)) or [path]
