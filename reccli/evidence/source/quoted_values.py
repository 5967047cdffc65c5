"""Finds the ids and times that the project's code and snapshots quote, and that tests may therefore assert."""

import calendar
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from reccli.evidence.source import project_text
from reccli.project.source_tree import Project

_VALUE = re.compile(r"[\w-]{5,}", re.ASCII)
_VALUE_SEPARATORS = re.sub(rb"[^\w-]", b" ", bytes(range(256)))
_MOMENT = re.compile(
    r"(20\d\d)(?:-|,\s*)(\d\d?)(?:-|,\s*)(\d\d?)(?:[T ]|,\s*)(\d\d?)(?::|,\s*)(\d\d?)(?:(?::|,\s*)(\d\d?))?"
)
_LONGEST_PLAIN_WORD = 20
_HALF_AN_HOUR = 1800


class QuotedValues:
    """An index of the ids and times in the project's code and snapshots. It is built on first use."""

    def __init__(self, project: Project, recordings: Iterable[str] = ()) -> None:
        """Files that are known to be `recordings` are not opened."""
        self.project = project
        self._known = {Path(os.path.abspath(path)) for path in recordings}
        self._recordings: dict[Path, bool] = {}

    def find(self, values: Sequence[str]) -> str | None:
        """Return a phrase that names a file and the value that it quotes, or None if no file quotes any value."""
        for value in values:
            for spelling in _spellings(value):
                for file in self._files_by_value.get(spelling, ()):
                    if not self._is_a_recording(file):
                        return f"{self.project.name(file)} quotes {value[:40]}"
        return None

    def _is_a_recording(self, file: Path) -> bool:
        if file not in self._recordings:
            self._recordings[file] = project_text.is_a_recording(file)
        return self._recordings[file]

    @cached_property
    def _files_by_value(self) -> dict[str, list[Path]]:
        found: dict[str, list[Path]] = {}
        for file, values in project_text.search_each(self.project, self._list_values, left_out=self._known).items():
            for value in values:
                found.setdefault(value, []).append(file)
        return found

    def _list_values(self, file: Path) -> set[str]:
        found: set[str] = set()
        if file.suffix != ".lock" and _size(file) <= project_text.LARGEST_CODE:
            for block in project_text.blocks(self.project, file):
                found.update(_values_in(block))
        return found


def _size(file: Path) -> int:
    return file.stat().st_size if file.exists() else 0


def _values_in(block: bytes) -> Iterator[str]:
    words = set(block.translate(_VALUE_SEPARATORS).split())
    # Most are short plain words, and this rules them out far sooner than the full test.
    others = [word.decode() for word in words if not word.isalpha() or len(word) > _LONGEST_PLAIN_WORD]
    yield from filter(_could_be_an_id, others)
    yield from filter(None, map(_moment, _MOMENT.finditer(block.decode("latin-1"))))


def _could_be_an_id(word: str) -> bool:
    if word.isdigit():
        return len(word) >= 9
    if not word.replace("_", "").replace("-", "").isalpha():
        return True
    return len(word) > _LONGEST_PLAIN_WORD and not word.islower()


def _moment(match: re.Match[str]) -> str | None:
    """Return a date and time as `@` and its seconds since the epoch. It may be written in ISO 8601 or as arguments."""
    try:
        return f"@{calendar.timegm(tuple(int(part or 0) for part in match.groups()))}"
    except ValueError:
        return None


def _spellings(value: str) -> list[str]:
    """Return the ways in which code could quote a value. A time may be a number, or a date in any time zone."""
    whole = value.partition(".")[0]
    if match := _MOMENT.match(value):
        whole = (_moment(match) or "").removeprefix("@")
    if not (whole.isdigit() and len(whole) in (10, 13)):
        return list(filter(_could_be_an_id, sorted(_VALUE.findall(value), key=len)[-1:]))
    seconds = int(whole[:10])
    return [whole, *(f"@{seconds + step * _HALF_AN_HOUR}" for step in range(-24, 29))]
