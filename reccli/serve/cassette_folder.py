"""The folder that `serve` records into. No cassette's name leads outside it."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from reccli.containers import new_cassettes
from reccli.errors import ReccliError, Refused
from reccli.model import Json
from reccli.model.http import HttpRequest, HttpResponse
from reccli.project import find, load, save
from reccli.project.growing_file import GrowingFile, Stamp, read_stamp, remove_spares
from reccli.project.settings import SettingsFinder
from reccli.recording import reading
from reccli.serve import file_names
from reccli.serve.calls import StoredItem
from reccli.wire.patches import identical

_SAMPLE = new_cassettes.dump_exchange(HttpRequest("GET", "/", {}, b""), HttpResponse(200, "OK", {}, b""))


@dataclass
class _Written:
    """A cassette as this server last wrote it, which need not be read again."""

    file: GrowingFile
    size: int  # in exchanges
    line_end: bytes
    at: float = 0


class CassetteFolder:
    """Its caller lets in one thread at a time."""

    def __init__(self, path: str, settings: SettingsFinder) -> None:
        self.path = path
        self._settings = settings
        self._written: dict[str, _Written] = {}
        self._promised: dict[str, str] = {}  # the spelling of each file and folder that may not be written yet

    def locate(self, name: str) -> str:
        """Return the path of a name's cassette, spelled as a search of the folder would spell it."""
        if not name or os.pardir in name.replace("\\", "/").split("/"):
            raise Refused("its name is not a path within the folder")
        substitute = self._join(file_names.make_substitute(name) + new_cassettes.SUFFIX)
        steps = (name + new_cassettes.SUFFIX).split("/")
        if os.path.lexists(substitute) or find.is_never_entered(name) or not {"", os.curdir}.isdisjoint(steps):
            return substitute
        path = self._join(*steps)
        if path in self._written or self._has_exactly(steps):
            return path
        return path if file_names.is_portable(name) and self._promise(steps) else substitute

    def check(self, path: str) -> None:
        """Refuse a cassette that could not be written, or served later."""
        within = os.path.relpath(path, self.path)
        if Path(os.path.realpath(path)) != Path(os.path.realpath(self.path), within):
            raise Refused("a link is in the way, which may lead out of the folder", file=path)
        if self._settings.is_excluded(path):
            raise Refused("reccli passes over this path, so it would never be served", file=path)
        is_known = path in self._written and self._written[path].file.is_as_written()
        if not is_known and os.path.lexists(path):
            _with_item(path, load.read_bytes(path), _SAMPLE)

    def append(self, path: str, item: bytes) -> tuple[int, Stamp]:
        """Add an exchange to the end of a cassette. Return its position, and the file's new stamp."""
        written = self._written.get(path)
        if written and written.file.is_as_written() and written.file.insert(item.replace(b"\n", written.line_end)):
            written.size += 1
        else:
            if written:
                written.file.drop_spare()
            written = self._written[path] = _append_and_read_back(path, item)
        written.at = time.monotonic()
        return written.size - 1, written.file.stamp

    def replace(self, path: str, cassette: bytes, stamp: Stamp) -> None:
        """Put a new cassette in place of the one that has this stamp."""

        def change(_: bytes) -> bytes:
            if read_stamp(path) != stamp:
                raise Refused("something else changed it meanwhile")
            return cassette

        save.update(os.path.abspath(path), change)
        remove_spares(path)

    def replace_item(self, path: str, old: StoredItem, item: bytes) -> bool:
        """Put an exchange in place of another. Return False, and change nothing, if that is no longer as it was."""
        stamp = read_stamp(path)
        cassette = load.read_bytes(path) if stamp else b""
        _, line_end = new_cassettes.read_ending(cassette)
        before, found, after = cassette.rpartition(old.data.replace(b"\n", line_end))
        if not found:
            return False
        new = before + item.replace(b"\n", line_end) + after
        expected = _read_documents(cassette).copy()
        expected[old.position : old.position + 1] = _read_documents(new_cassettes.join([item]))
        if not identical(_read_documents(new), expected):
            return False
        self.replace(path, new, stamp)
        return True

    def tidy(self, idle_seconds: float = 0) -> None:
        """Remove the temporary files of the cassettes that are no longer growing."""
        for written in self._written.values():
            if time.monotonic() - written.at >= idle_seconds:
                written.file.drop_spare()

    def _join(self, *steps: str) -> str:
        return os.path.join("" if self.path == os.curdir else self.path, *steps)

    def _list(self, steps: list[str]) -> list[str]:
        try:
            return os.listdir(os.path.join(self.path, *steps))
        except (OSError, ValueError):
            return []

    def _has_exactly(self, steps: list[str]) -> bool:
        """Tell whether a file is there in this very spelling, even on a system that ignores case."""
        if not os.path.lexists(self._join(*steps)):
            return False
        return all(step in self._list(steps[:depth]) for depth, step in enumerate(steps))

    def _promise(self, steps: list[str]) -> bool:
        """Take a path for a new cassette, unless a file or folder differs from one of its steps only in case."""
        for depth, step in enumerate(steps):
            path, folded = "/".join(steps[: depth + 1]), file_names.fold(step)
            has_twin = any(other != step and file_names.fold(other) == folded for other in self._list(steps[:depth]))
            if has_twin or self._promised.setdefault(file_names.fold(path), path) != path:
                return False
        return True


def _append_and_read_back(path: str, item: bytes) -> _Written:
    cassette, size = b"", 0

    def change(old: bytes) -> bytes:
        nonlocal cassette, size
        cassette, size = _with_item(path, old, item)
        return cassette

    save.update(os.path.abspath(path), change)
    remove_spares(path)
    tail, line_end = new_cassettes.read_ending(cassette)
    return _Written(GrowingFile(os.path.abspath(path), len(cassette), tail), size, line_end)


def _with_item(path: str, old: bytes, item: bytes) -> tuple[bytes, int]:
    """Return a cassette with one more exchange, and its size in exchanges."""
    new = new_cassettes.append(old, item)
    with suppress(ReccliError):
        expected = _read_documents(old) + _read_documents(new_cassettes.join([item]))
        if new and identical(_read_documents(new), expected):
            return new, len(expected)
    raise Refused("it is not a cassette that reccli can add to", "Record under another name.", file=path)


def _read_documents(cassette: bytes) -> list[Json]:
    return reading.read("", cassette).documents if cassette.strip() else []
