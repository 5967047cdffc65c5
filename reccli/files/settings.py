"""Settings from a `reccli.toml`, or a `pyproject.toml` with a `[tool.reccli]` table. None is required.

Each file obeys the settings nearest to it.
"""

import os
import re
from dataclasses import dataclass, fields
from functools import cache, cached_property

from reccli.errors import ReccliError, about
from reccli.files import globs
from reccli.model import Json


@dataclass(frozen=True)
class Settings:
    folder: str | None = None  # of the settings file; paths and globs are relative to it
    paths: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    normalize: tuple[str, ...] = ()
    redact: tuple[str, ...] = ()
    redact_headers: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()
    check_select: tuple[str, ...] = ()
    check_ignore: tuple[str, ...] = ()
    shared_folders: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    collect: tuple[str, ...] = ()

    def absolute(self, path: str) -> str:
        return os.path.abspath(os.path.join(self.folder or "", path))

    def matches(self, path: str, patterns: tuple[str, ...]) -> bool:
        if not patterns:
            return False
        return globs.match_path(relative(path, self.folder or os.curdir).replace(os.sep, "/"), patterns)

    @cached_property
    def patterns(self) -> list[re.Pattern[str]]:
        return [regex(pattern) for pattern in self.redact]


def regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    try:
        return re.compile(pattern, flags)
    except re.error as error:
        cause = f"bad regular expression: {error.msg} at position {error.pos}"
        raise ReccliError(cause, "Put a backslash before characters like ( and [.") from None


def relative(path: str | os.PathLike[str], start: str = os.curdir) -> str:
    try:
        return os.path.relpath(path, start)
    except ValueError:  # on another drive
        return str(path)


def load() -> Settings:
    """Those of the current folder."""
    return nearest(os.getcwd())


def for_file(path: str) -> Settings:
    return nearest(os.path.dirname(os.path.abspath(path)))


@cache
def nearest(folder: str) -> Settings:
    for here in _upward(folder):
        if found := _in_folder(here):
            return found
    return Settings()


def is_kept(path: str, test_id: str | None) -> bool:
    """`keep` holds from any folder above the file, so that adding settings to a package never frees a recording."""
    for found in _all_above(os.path.dirname(os.path.abspath(path))):
        tests = tuple(pattern for pattern in found.keep if "::" in pattern)
        if found.matches(path, found.keep) or (test_id and globs.match_test(test_id, tests)):
            return True
    return False


def is_excluded(path: str) -> bool:
    governing = _unless_excluded(os.getcwd(), os.path.dirname(path))
    return governing is None or governing.matches(path, governing.exclude)


@cache
def _unless_excluded(here: str, folder: str) -> Settings | None:
    """A folder's settings. Outer ones may exclude a whole package, whose own are then not even read."""
    outer = Settings()
    for inner in _with_settings_files(os.path.normpath(os.path.join(here, folder))):
        if outer.matches(inner, outer.exclude):
            return None
        outer = _in_folder(inner) or outer
    return outer


@cache
def _all_above(folder: str) -> list[Settings]:
    return list(filter(None, map(_in_folder, _with_settings_files(folder))))


@cache
def _with_settings_files(folder: str) -> list[str]:
    """The outermost first."""
    return [here for here in reversed(_upward(folder)) if _files_in(here)]


@cache
def _upward(folder: str) -> list[str]:
    parent = os.path.dirname(folder)
    if parent == folder or os.path.exists(os.path.join(folder, ".git")):
        return [folder]
    return [folder, *_upward(parent)]


@cache
def _files_in(folder: str) -> list[str]:
    candidates = [os.path.join(folder, "reccli.toml"), os.path.join(folder, "pyproject.toml")]
    return list(filter(os.path.isfile, candidates))


@cache
def _in_folder(folder: str) -> Settings | None:
    for file in _files_in(folder):
        with about(relative(file)):
            table = _table(file)
            if table is not None:
                values = {key.replace("-", "_"): _checked(key, value) for key, value in table.items()}
                found = Settings(folder, **values)
                _ = found.patterns  # a bad one is this file's fault, not a recording's
                return found
    return None


def _table(file: str) -> Json:
    with open(file, "rb") as stream:
        data = stream.read()
    is_ours = os.path.basename(file) == "reccli.toml"
    if not is_ours and b"reccli" not in data.replace(b"\0", b""):  # in whatever encoding
        return None
    import tomllib

    try:
        document = tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise ReccliError("the settings are not UTF-8, as TOML must be", "Save the file as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise ReccliError(f"broken TOML: {error}") from None
    tools = document.pop("tool", {})
    table = tools.get("reccli") if isinstance(tools, dict) else None
    if table is not None and not isinstance(table, dict):
        raise ReccliError("`tool.reccli` must be a table")
    if is_ours:
        return document | (table or {})
    return table


def _checked(key: str, value: Json) -> Json:
    known = [field.name.replace("_", "-") for field in fields(Settings)[1:]]
    if key.replace("_", "-") not in known:
        raise ReccliError(f"unknown setting `{key}`", f"The settings are: {', '.join(known)}.")
    if isinstance(value, str):
        return (value,)
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise ReccliError(f"the setting `{key}` must be a list of strings")
    return tuple(value)
