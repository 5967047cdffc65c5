"""Matches the globs in the settings.

They are git's ignore patterns, but match at any depth, and `*` may also cross a `/`.
"""

from collections.abc import Iterator
from fnmatch import fnmatchcase


class PathGlobs:
    """A list of globs, compiled for matching paths."""

    def __init__(self, globs: tuple[str, ...]) -> None:
        from pathspec import PathSpec

        self._patterns: list[str] = []
        with_slashes = [glob.replace("\\", "/") for glob in globs if "\\" in glob]  # as Windows users type paths
        # Cassettes have brackets in their names, so a glob's brackets are taken both ways.
        for glob in (*globs, *with_slashes):
            glob = glob.removeprefix("./").rstrip("/")
            self._patterns += [glob, _with_literal_brackets(glob)]
        with_double_stars = [f"**/{pattern}" for pattern in self._patterns if "**" in pattern]
        self._as_git_reads_them = PathSpec.from_lines("gitignore", with_double_stars)

    def match(self, path: str) -> bool:
        """Tell whether a glob names the file or a folder above it."""
        if self._as_git_reads_them.match_file(path):
            return True
        for run in _runs(path.split("/")):
            if any(fnmatchcase(run, pattern) for pattern in self._patterns):
                return True
        return False


def match_test(test_id: str, globs: tuple[str, ...]) -> bool:
    """Tell whether any glob names a test, with or without its parameters, or names its class."""
    names = test_id.partition("[")[0].split("::")
    spellings = [test_id]
    for count in range(2, len(names) + 1):
        spellings.append("::".join(names[:count]))
    for glob in globs:
        if any(fnmatchcase(spelling, _with_literal_brackets(glob)) for spelling in spellings):
            return True
    return False


def _with_literal_brackets(glob: str) -> str:
    return glob.replace("[", "[[]")


def _runs(parts: list[str]) -> Iterator[str]:
    for start in range(len(parts)):
        for end in range(start + 1, len(parts) + 1):
            yield "/".join(parts[start:end])
