"""Turns the paths on a command line into the files that they stand for."""

import os
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from reccli import containers
from reccli.errors import ReccliError, about
from reccli.project.settings import SettingsFinder

STDIN = "-"
TEMPORARY_SUFFIX = ".reccli-tmp"
ANY_SUFFIX = ("",)

_CACHES = {"__pycache__", ".mypy_cache", ".ruff_cache", ".pytest_cache", ".hypothesis"}
_NEVER_ENTERED = {".git", ".hg", ".svn", "node_modules", "site-packages", ".tox", ".nox", *_CACHES}

# No recorder writes these, and ruling one out by its bytes takes as long as reading a recording.
_SOURCE_CODE = ".py .js .jsx .mjs .cjs .ts .tsx .go .rb .erb .rs .java .kt .cs .php .ex .exs .swift .c .h .cpp .css"
_PICTURES = ".png .jpg .jpeg .gif .webp .svg .pdf"
NEVER_RECORDINGS = (*_SOURCE_CODE.split(), *_PICTURES.split())

_MOST_LISTED = 10


class Target(NamedTuple):
    path: str
    named: bool  # by the user, rather than found in a folder


def targets(
    paths: Sequence[str], settings: SettingsFinder, *, lenient: bool = False, suffixes: tuple[str, ...] | None = None
) -> list[Target | ReccliError]:
    """Return each file under the paths once, in order.

    In a folder, only names with one of the `suffixes` count, or else those that a recording could have.
    With `lenient`, a named file is treated as if it was found in a folder.
    """
    found: dict[str, Target | ReccliError] = {}
    for path in paths:
        if os.path.isdir(path):
            for target in _in_folder(path, settings, suffixes):
                found.setdefault(os.path.normpath(target.path if isinstance(target, Target) else str(target)), target)
            continue
        if lenient and not os.path.isfile(path):  # an earlier hook has pruned or renamed it
            continue
        try:
            file = resolve(path, settings)
        except ReccliError as error:
            found[path] = error
            continue
        if not lenient or not settings.is_excluded(file):
            found[os.path.normpath(file)] = Target(file, not lenient)
    return list(found.values())


def _in_folder(
    folder: str, settings: SettingsFinder, suffixes: tuple[str, ...] | None
) -> Iterator[Target | ReccliError]:
    for found in walk(folder):
        if isinstance(found, ReccliError):
            yield found
            continue
        is_wanted = not found.endswith(NEVER_RECORDINGS) if suffixes is None else found.endswith(suffixes)
        if is_wanted and not settings.is_excluded(found):
            yield Target(found, named=False)


def walk(folder: str, *, all_links: bool = False) -> Iterator[str | ReccliError]:
    """Yield the regular files under a folder, in name order.

    Links to folders are not followed, so there are no loops. With `all_links`, those links are listed too.
    """
    try:
        with about(folder), os.scandir(folder) as scan:
            entries = sorted(scan, key=lambda entry: entry.name)
    except ReccliError as error:
        yield error
        return
    for entry in entries:
        path = entry.name if folder == os.curdir else entry.path
        if entry.is_dir(follow_symlinks=False):
            if entry.name not in _NEVER_ENTERED and not os.path.exists(os.path.join(path, "pyvenv.cfg")):
                yield from walk(path, all_links=all_links)
        elif (_is_file(entry) or (all_links and entry.is_symlink())) and not path.endswith(TEMPORARY_SUFFIX):
            yield path


def _is_file(entry: os.DirEntry[str]) -> bool:
    if entry.is_symlink():
        return os.path.isfile(entry.path)  # which, unlike the entry, takes a loop of links for no file
    return entry.is_file()


def resolve(path: str, settings: SettingsFinder) -> str:
    """Return the path itself if it exists, or else the one file whose key or id starts with its last step."""
    if path == STDIN or os.path.lexists(path):
        return path
    folder, name = os.path.split(path)
    abbreviation = containers.parse_abbreviation(name)
    if not abbreviation:
        raise ReccliError("no such file or folder", file=path)

    roots = [folder] if folder else settings.default_paths()
    below = list(chain.from_iterable(map(files_in, roots)))
    matches = [file for file in below if os.path.basename(file).startswith(abbreviation.name_prefixes)]
    if not matches and abbreviation.content:
        matches = [file for file in below if file.endswith(abbreviation.suffix) and _holds(file, abbreviation.content)]
    if len(matches) == 1:
        return matches[0]
    if not matches:
        hint = "Prefixes are looked up under the current folder; FOLDER/PREFIX looks elsewhere."
        raise ReccliError("no such file, and no recording's hash starts so", hint, file=path)
    listed = "\n  ".join(["Give more digits, or a path:", *matches[:_MOST_LISTED]])
    if len(matches) > _MOST_LISTED:
        listed += "\n  …"
    raise ReccliError(f"ambiguous: {len(matches)} recordings match", listed, file=path)


def files_in(folder: str, *, all_links: bool = False) -> list[str]:
    """Return the files under a folder, passing over any subfolder that cannot be listed."""
    return [file for file in walk(folder, all_links=all_links) if isinstance(file, str)]


def is_never_entered(name: str) -> bool:
    """Tell whether a path, with `/` between its steps, is inside a folder of installed or cached files."""
    return not _NEVER_ENTERED.isdisjoint(name.split("/"))


def _holds(file: str, text: bytes) -> bool:
    try:
        with open(file, "rb") as stream:
            return text in stream.read()
    except OSError:
        return False
