"""Reads settings from a `reccli.toml`, or from the `[tool.reccli]` table of a `pyproject.toml`.

No setting is required. Each file obeys the settings nearest to it.
"""

import os
import re
from dataclasses import dataclass, fields
from functools import cached_property

from reccli.caching import cached_on_owner
from reccli.errors import ReccliError, about
from reccli.model import Json
from reccli.patterns import compile_pattern
from reccli.project import globs
from reccli.project.paths import relative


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
    mask: tuple[str, ...] = ()

    def absolute(self, path: str) -> str:
        return os.path.abspath(os.path.join(self.folder or "", path))

    def matches(self, path: str, patterns: tuple[str, ...]) -> bool:
        if not patterns:
            return False
        return self._compiled(patterns).match(relative(path, self.folder or os.curdir).replace(os.sep, "/"))

    @cached_on_owner
    def _compiled(self, patterns: tuple[str, ...]) -> globs.PathGlobs:
        return globs.PathGlobs(patterns)

    @cached_property
    def patterns(self) -> list[re.Pattern[str]]:
        return [compile_pattern(pattern) for pattern in self.redact]

    @cached_property
    def mask_patterns(self) -> tuple[re.Pattern[str], ...]:
        return tuple(compile_pattern(entry) for entry in self.mask if entry not in self.mask_paths)

    @property
    def mask_paths(self) -> tuple[str, ...]:
        return tuple(entry for entry in self.mask if entry.startswith("$"))


class SettingsFinder:
    """Finds the settings that govern each file. It reads each settings file once."""

    def for_current_folder(self) -> Settings:
        return self.for_folder(os.getcwd())

    def for_file(self, path: str) -> Settings:
        return self._for_folder_from(os.getcwd(), os.path.dirname(path))

    @cached_on_owner
    def _for_folder_from(self, current_folder: str, folder: str) -> Settings:
        return self.for_folder(os.path.normpath(os.path.join(current_folder, folder)))

    @cached_on_owner
    def for_folder(self, folder: str) -> Settings:
        for above in self._folders_upward(folder):
            if found := self._read_folder(above):
                return found
        return Settings()

    def default_paths(self) -> list[str]:
        """Return the paths that a command works on when it is given none."""
        settings = self.for_current_folder()
        return [relative(settings.absolute(path)) for path in settings.paths] or [os.curdir]

    def is_kept(self, path: str, test_id: str | None) -> bool:
        """Tell whether a `keep` setting names a recording or its test.

        The settings of every folder above the file count, so that adding settings to a package never frees a recording.
        """
        for folder in self._folders_with_settings(os.path.dirname(os.path.abspath(path))):
            settings = self._read_folder(folder) or Settings()
            tests = tuple(pattern for pattern in settings.keep if "::" in pattern)
            if settings.matches(path, settings.keep) or (test_id and globs.match_test(test_id, tests)):
                return True
        return False

    def is_excluded(self, path: str) -> bool:
        governing = self._unless_excluded(os.getcwd(), os.path.dirname(path))
        return governing is None or governing.matches(path, governing.exclude)

    @cached_on_owner
    def _unless_excluded(self, current_folder: str, folder: str) -> Settings | None:
        """Return a folder's settings, or None if outer settings exclude its package. Its own are then not read."""
        outer = Settings()
        for inner in self._folders_with_settings(os.path.normpath(os.path.join(current_folder, folder))):
            if outer.matches(inner, outer.exclude):
                return None
            outer = self._read_folder(inner) or outer
        return outer

    @cached_on_owner
    def _folders_with_settings(self, folder: str) -> list[str]:
        """Return the folders at or above `folder` that have a settings file, the outermost first."""
        return [above for above in reversed(self._folders_upward(folder)) if self._settings_files(above)]

    @cached_on_owner
    def _folders_upward(self, folder: str) -> list[str]:
        """Return `folder` and the folders above it, as far as the top of its git repository."""
        parent = os.path.dirname(folder)
        if parent == folder or os.path.exists(os.path.join(folder, ".git")):
            return [folder]
        return [folder, *self._folders_upward(parent)]

    @cached_on_owner
    def _settings_files(self, folder: str) -> list[str]:
        candidates = [os.path.join(folder, "reccli.toml"), os.path.join(folder, "pyproject.toml")]
        return [file for file in candidates if os.path.isfile(file)]

    @cached_on_owner
    def _read_folder(self, folder: str) -> Settings | None:
        for file in self._settings_files(folder):
            if found := _read_file(file):
                return found
        return None


def _read_file(file: str) -> Settings | None:
    with about(relative(file)):
        table = _table(file)
        if table is None:
            return None
        values = {key.replace("-", "_"): _checked(key, value) for key, value in table.items()}
        settings = Settings(os.path.dirname(file), **values)
        _ = settings.patterns, settings.mask_patterns  # compiled now, so that an error names this file
        return settings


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


def is_listed_for_normalizing(settings: SettingsFinder, path: str) -> bool:
    nearest = settings.for_file(path)
    return nearest.matches(path, nearest.normalize)
