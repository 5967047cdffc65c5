"""Settings from the nearest `reccli.toml`, or `pyproject.toml` with a `[tool.reccli]` table. None is required."""

import os
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

from reccli.errors import ReccliError, about
from reccli.files import globs
from reccli.model import Json


@dataclass(frozen=True)
class Settings:
    folder: Path | None = None  # of the settings file; paths and globs are relative to it
    paths: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    redact: tuple[str, ...] = ()
    check_select: tuple[str, ...] = ()
    check_ignore: tuple[str, ...] = ()
    shared_folders: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    collect: tuple[str, ...] = ()

    def relative(self, path: str) -> str:
        """A path as globs in the settings see it."""
        return Path(relative(path, self.folder or Path.cwd())).as_posix()

    def matches(self, path: str, patterns: tuple[str, ...]) -> bool:
        return globs.match_path(self.relative(path), patterns)

    def keeps_test(self, test_id: str | None) -> bool:
        patterns = tuple(pattern for pattern in self.keep if "::" in pattern)
        return test_id is not None and globs.match_test(test_id, patterns)


def relative(path: str | Path, start: str | Path = os.curdir) -> str:
    try:
        return os.path.relpath(path, start)
    except ValueError:  # on another drive
        return str(path)


def load() -> Settings:
    return nearest(Path.cwd())


@cache
def nearest(here: Path) -> Settings:
    for folder in (here, *here.parents):
        for name in ("reccli.toml", "pyproject.toml"):
            with about(relative(folder / name)):
                if (table := _table(folder / name)) is not None:
                    return Settings(
                        folder, **{key.replace("-", "_"): _checked(key, value) for key, value in table.items()}
                    )
        if (folder / ".git").exists():
            break
    return Settings()


def _table(file: Path) -> Json:
    if not file.is_file():
        return None
    text, is_ours = file.read_text("utf-8-sig", "replace"), file.name == "reccli.toml"
    if not is_ours and "reccli" not in text:
        return None
    import tomllib

    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ReccliError(f"broken TOML: {error}") from None
    return document.get("tool", {}).get("reccli", document if is_ours else None)


def _checked(key: str, value: Json) -> Json:
    known = [field.name.replace("_", "-") for field in fields(Settings)[1:]]
    if key.replace("_", "-") not in known:
        raise ReccliError(f"unknown setting `{key}`", f"The settings are: {', '.join(known)}.")
    values = [value] if isinstance(value, str) else value
    if not isinstance(values, list) or not all(isinstance(item, str) for item in values):
        raise ReccliError(f"the setting `{key}` must be a list of strings")
    return tuple(values)
