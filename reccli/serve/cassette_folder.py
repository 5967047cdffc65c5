"""The folder that `serve` records into. No cassette's name leads outside it."""

import os
import threading
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from reccli.containers import new_cassettes
from reccli.errors import ReccliError, Refused
from reccli.model import Json
from reccli.model.changes import fingerprint
from reccli.model.http import HttpRequest, HttpResponse
from reccli.project import find, load, save
from reccli.project.settings import SettingsFinder
from reccli.recording import reading
from reccli.wire.patches import identical

_LONGEST_NAME = 230  # bytes, which leaves room for the suffix of a temporary file
_SAMPLE = new_cassettes.dump_exchange(HttpRequest("GET", "/", {}, b""), HttpResponse(200, "OK", {}, b""))


class CassetteFolder:
    def __init__(self, path: str, settings: SettingsFinder) -> None:
        self.path = path
        self._settings = settings
        self._lock = threading.Lock()
        self._written: dict[str, tuple[str, int]] = {}  # each cassette's fingerprint and size, so as not to reread it

    def locate(self, name: str) -> str:
        """Return the path of a name's cassette. Refuse a name whose cassette could not be written, or served later."""
        steps = name.split("/")
        is_plain = name.isprintable() and "\\" not in name and not PureWindowsPath(name).drive
        if not is_plain or not {"", os.curdir, os.pardir}.isdisjoint(steps):
            raise Refused("its name is not a path within the folder")
        if any(len(step.encode()) > _LONGEST_NAME for step in steps):
            raise Refused(f"its name is longer than {_LONGEST_NAME} bytes")
        path = os.path.normpath(os.path.join(self.path, name + new_cassettes.SUFFIX))
        if Path(os.path.realpath(path)) != Path(os.path.realpath(self.path), name + new_cassettes.SUFFIX):
            raise Refused("a link is in the way, which may lead out of the folder", file=path)
        if find.is_never_entered(name) or self._settings.is_excluded(path):
            raise Refused("reccli passes over this path, so it would never be served", file=path)
        if os.path.lexists(path):
            self._with_item(path, load.read_bytes(path), _SAMPLE)
        return path

    def append(self, path: str, item: bytes) -> int:
        """Add an exchange to the end of a cassette, and return its position."""

        def change(old: bytes) -> bytes:
            new, size = self._with_item(path, old, item)
            self._written[path] = fingerprint(new), size
            return new

        with self._lock:
            save.update(os.path.abspath(path), change)
            return self._written[path][1] - 1

    def _with_item(self, path: str, old: bytes, item: bytes) -> tuple[bytes, int]:
        """Return a cassette with one more exchange, and its size in exchanges. What another wrote is read back."""
        new = new_cassettes.append(old, item)
        mark, size = self._written.get(path, (None, 0))
        if new and mark == fingerprint(old):
            return new, size + 1
        with suppress(ReccliError):
            expected = _read_documents(old) + _read_documents(new_cassettes.join([item]))
            if new and identical(_read_documents(new), expected):
                return new, len(expected)
        raise Refused("it is not a cassette that reccli can add to", "Record under another name.", file=path)


def _read_documents(cassette: bytes) -> list[Json]:
    return reading.read("", cassette).documents if cassette.strip() else []
