"""Lets `serve` tell a trace what it played and what it missed, in the records that the probe logs for a recorder."""

import json
import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

from reccli.evidence import watch
from reccli.evidence.runs import in_process
from reccli.model.sent import SentRequest


class TraceLog:
    """A log that is kept only while the server runs under a trace."""

    def __init__(self, folder: Path | None) -> None:
        self._file = folder and folder / f"serve-{os.getpid()}.log"
        self._logged: set[object] = set()
        self._lock = threading.Lock()

    def note_served(self, paths: Iterable[str]) -> None:
        self._write([("serving",), *(("served", os.path.abspath(path)) for path in paths)])

    def note_used(self, path: str, size: int) -> None:
        """Note that a request was answered from a file, was meant for it, or was recorded into it."""
        if self._is_new(path):
            self._write([("loaded", os.path.abspath(path)), ("cassette", os.path.abspath(path), size, None)])

    def note_played(self, path: str, size: int, position: int) -> None:
        if self._is_new((path, position)):
            self.note_used(path, size)
            self._write([("played", os.path.abspath(path), position, None, True)])

    def note_miss(self, sent: SentRequest) -> None:
        self._write([("served-miss", sent.file and os.path.abspath(sent.file), json.dumps(asdict(sent)))])

    def _is_new(self, fact: object) -> bool:
        if self._file is None or fact in self._logged:
            return False
        self._logged.add(fact)
        return True

    def _write(self, records: Iterable[tuple[object, ...]]) -> None:
        if self._file is None:
            return
        with self._lock, suppress(FileNotFoundError), self._file.open("a", encoding="ascii") as log:  # the run is over
            log.writelines(ascii(record) + "\n" for record in records)


@contextmanager
def keeping() -> Iterator[TraceLog]:
    """Yield the log. The server reads every file, so within the block the probe does not count its reads."""
    folder = watch.find_placed_probe()
    if folder is None:
        yield TraceLog(None)
        return
    with in_process.unseen(folder):
        yield TraceLog(folder)
