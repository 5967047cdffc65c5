"""Globs in the settings. They are git's ignore patterns, found at any depth, and `*` may also cross a `/`."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache
from typing import Any


def match_path(path: str, globs: tuple[str, ...]) -> bool:
    """Whether a glob names the file or a folder above it."""
    if not globs:
        return False
    patterns = _patterns(globs)
    if _as_git_reads_them(patterns).match_file(path):
        return True
    for run in _runs(path.split("/")):
        if any(fnmatchcase(run, pattern) for pattern in patterns):
            return True
    return False


def match_test(test_id: str, globs: tuple[str, ...]) -> bool:
    """Whether a glob names the test, with any parameters, or its class."""
    names = test_id.partition("[")[0].split("::")
    spellings = [test_id]
    for count in range(2, len(names) + 1):
        spellings.append("::".join(names[:count]))
    for glob in globs:
        if any(fnmatchcase(spelling, _with_literal_brackets(glob)) for spelling in spellings):
            return True
    return False


@cache
def _patterns(globs: tuple[str, ...]) -> tuple[str, ...]:
    """Cassettes have brackets in their names, so a glob's are taken both ways."""
    patterns: list[str] = []
    for glob in globs:
        glob = glob.removeprefix("./").rstrip("/")
        patterns += [glob, _with_literal_brackets(glob)]
    return tuple(patterns)


def _with_literal_brackets(glob: str) -> str:
    return glob.replace("[", "[[]")


@cache
def _as_git_reads_them(patterns: tuple[str, ...]) -> Any:
    from pathspec import PathSpec

    return PathSpec.from_lines("gitignore", [f"**/{pattern}" for pattern in patterns if "**" in pattern])


def _runs(parts: list[str]) -> Iterator[str]:
    for start in range(len(parts)):
        for end in range(start + 1, len(parts) + 1):
            yield "/".join(parts[start:end])
