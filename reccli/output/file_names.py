"""Shortens the paths of recordings for a table."""

import os
from collections.abc import Callable, Sequence
from pathlib import PurePath

from reccli import containers

_HASH_DIGITS = 8


def short_name(file: str) -> str:
    """Return the first digits of a file's key, which commands accept in place of its path, or else the path."""
    if key := containers.key_in_name(os.path.basename(file)):
        return key[:_HASH_DIGITS]
    return file


def file_namer(files: Sequence[str]) -> Callable[[str], str]:
    """Return a function that shortens a path for a table.

    It keeps the start of the file's key, or else the part below the folder that all the files share.
    """
    folders = [PurePath(file).parent.parts for file in set(files)]
    shared = 0
    for names in zip(*folders, strict=False):
        if len(set(names)) > 1:
            break
        shared += 1
    return lambda file: short_name(os.path.join(*PurePath(file).parts[shared:]))
