"""From the paths on a command line to the files that they stand for."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reccli.errors import ReccliError, about
from reccli.files import settings

STDIN = "-"
TEMPORARY_SUFFIX = ".reccli-tmp"

_NEVER_ENTERED = {".git", ".hg", ".svn", "node_modules", "__pycache__", "site-packages", ".tox", ".nox"}
_CACHES = {".mypy_cache", ".ruff_cache", ".pytest_cache", ".hypothesis"}
_ABBREVIATION = re.compile(r"(rec-|models-)?([0-9a-f]{4,64})")


class Target(NamedTuple):
    path: str
    named: bool  # by the user, rather than found in a folder


def targets(paths: Sequence[str] | None, *, lenient: bool = False) -> list[Target | ReccliError]:
    """Each file once, in order. With `lenient`, named files are treated as if found in a folder."""
    found: dict[str, Target | ReccliError] = {}
    for path in paths or default_paths():
        if os.path.isdir(path):
            for target in _in_folder(path):
                found.setdefault(os.path.normpath(target.path if isinstance(target, Target) else str(target)), target)
            continue
        if lenient and not os.path.isfile(path):  # an earlier hook has pruned or renamed it
            continue
        try:
            file = resolve(path)
        except ReccliError as error:
            found[path] = error
            continue
        if not lenient or not is_excluded(file, settings.load()):
            found[os.path.normpath(file)] = Target(file, not lenient)
    return list(found.values())


def default_paths() -> list[str]:
    configured = settings.load()
    return [settings.relative(os.path.join(configured.folder or "", path)) for path in configured.paths] or [os.curdir]


def is_excluded(path: str, configured: settings.Settings) -> bool:
    return bool(configured.exclude) and configured.matches(path, configured.exclude)


def _in_folder(folder: str) -> Iterator[Target | ReccliError]:
    configured = settings.load()
    for found in walk(folder):
        if isinstance(found, ReccliError):
            yield found
        elif not is_excluded(found, configured):
            yield Target(found, named=False)


def walk(folder: str) -> Iterator[str | ReccliError]:
    """Regular files in name order. Links to folders are not followed, so there are no loops."""
    try:
        with about(folder), os.scandir(folder) as scan:
            entries = sorted(scan, key=lambda entry: entry.name)
    except ReccliError as error:
        yield error
        return
    for entry in entries:
        path = entry.name if folder == os.curdir else entry.path
        if entry.is_dir(follow_symlinks=False):
            if entry.name not in _NEVER_ENTERED | _CACHES and not os.path.exists(os.path.join(path, "pyvenv.cfg")):
                yield from walk(path)
        elif (os.path.isfile(path) if entry.is_symlink() else entry.is_file()) and not path.endswith(TEMPORARY_SUFFIX):
            yield path


def resolve(path: str) -> str:
    """A file's own path, or the one file whose hash or `rec-` id starts so."""
    folder, name = os.path.split(path)
    abbreviation = _ABBREVIATION.fullmatch(name)
    if path == STDIN or os.path.lexists(path):
        return path
    if not abbreviation:
        raise ReccliError("no such file or folder", file=path)
    files = [file for root in ([folder] if folder else default_paths()) for file in walk(root) if isinstance(file, str)]
    prefixes = (abbreviation[2], f"models-{abbreviation[2]}")
    matches = [file for file in files if os.path.basename(file).startswith(prefixes)]
    if not matches and abbreviation[1] == "rec-":  # a renamed file keeps its old id
        matches = [file for file in files if file.endswith(".json") and _holds(file, f'"{name}'.encode())]
    if len(matches) == 1:
        return matches[0]
    if not matches:
        hint = "Prefixes are looked up under the current folder; FOLDER/PREFIX looks elsewhere."
        raise ReccliError("no such file, and no recording's hash starts so", hint, file=path)
    listed = "".join(f"\n  {file}" for file in matches[:10]) + ("\n  …" if len(matches) > 10 else "")
    raise ReccliError(f"ambiguous: {len(matches)} recordings match", f"Give more digits, or a path:{listed}", file=path)


def _holds(file: str, text: bytes) -> bool:
    try:
        with open(file, "rb") as stream:
            return text in stream.read()
    except OSError:
        return False
