"""Reads recordings from disk, within the size limits."""

import io
import os
import select
import stat
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO, TypeVar

from reccli import containers, limits
from reccli.containers.protocol import Ownership
from reccli.errors import NotARecording, OverLimit, ReccliError, about
from reccli.project import workers
from reccli.project.find import NEVER_RECORDINGS, STDIN, Target
from reccli.recording import diagnosis, reading
from reccli.recording.reading import Recording

Result = TypeVar("Result")

# Without blocking, or a named pipe with no writer would hang.
_FOR_READING = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_HEAD_BYTES = 1024
_BLOCK_BYTES = 1 << 16
_LARGE_BYTES = 4 * limits.MIB
_MOST_RECENT = 16
_SECONDS_FOR_A_WRITER = 1.0  # to open a named pipe


def load(path: str, *, named: bool = True) -> Recording:
    if not named and path.endswith(NEVER_RECORDINGS):
        raise NotARecording("not a recording", file=path)
    return parse(path, read_bytes(path, named=named), named=named)


def parse(path: str, data: bytes, *, named: bool = True) -> Recording:
    """Return the recording at a path, given the bytes that were read from there."""
    try:
        return reading.read(path, data, named=named, beside=partial(read_beside, path))
    except OverLimit:
        if named or _could_be_a_recording(io.BytesIO(data)):
            raise
        raise NotARecording("not a recording", file=path) from None


class RecentFiles:
    """Loads recordings, and remembers the last few for as long as their bytes stay the same."""

    def __init__(self) -> None:
        self._recent: deque[Recording] = deque(maxlen=_MOST_RECENT)

    def load(self, path: str) -> Recording:
        data = read_bytes(path)
        for recording in list(self._recent):
            if recording.file == path and recording.data == data:
                return recording
        recording = parse(path, data)
        self._recent.append(recording)
        return recording


def read_beside(recording: str, name: str) -> bytes | None:
    """Read a body file that a recording names, or return None.

    The file must really be in its recorder's folder for bodies, whatever the recording or a link says.
    """
    path = os.path.join(os.path.dirname(recording), name)
    if recording == STDIN or "\0" in name or not os.path.isfile(path):
        return None
    folder = os.path.dirname(os.path.dirname(os.path.realpath(recording)))
    real = Path(os.path.realpath(path))
    if not real.is_relative_to(folder) or not containers.recordings_for_bodies(str(real.parent.relative_to(folder))):
        return None
    return read_bytes(path)


def likely_owner(path: str) -> Ownership | None:
    """Return the only test that could own a file, if its path and its first bytes settle that."""
    with suppress(OSError), open(path, "rb", buffering=0) as file:
        return containers.likely_owner(path, file.read(_HEAD_BYTES))
    return None


def read_bytes(path: str, *, named: bool = True) -> bytes:
    with about(path):
        if path == STDIN:
            return _within_limit(sys.stdin.buffer)
        handle = os.open(path, _FOR_READING)
        try:
            return _read_whole(handle, named=named)
        finally:
            os.close(handle)


def _read_whole(handle: int, *, named: bool) -> bytes:
    status = os.fstat(handle)
    is_regular = stat.S_ISREG(status.st_mode)
    if is_regular and status.st_size <= _LARGE_BYTES:  # nearly all are, and a file object costs four more system calls
        data = os.read(handle, status.st_size + 1)
        if len(data) == status.st_size:
            return data
        os.lseek(handle, 0, os.SEEK_SET)  # its stated size was wrong, or the read fell short
    with open(handle, "rb", buffering=0, closefd=False) as file:
        if not is_regular:
            return _read_pipe(file)
        if status.st_size > _LARGE_BYTES and not named:
            if not _could_be_a_recording(file):
                raise NotARecording("not a recording")
            file.seek(0)
        if status.st_size > limits.FILE_BYTES:
            raise too_large()
        return file.readall()


def _could_be_a_recording(stream: BinaryIO) -> bool:
    return diagnosis.could_be_a_recording(iter(lambda: stream.read(_BLOCK_BYTES), b""))


def _read_pipe(pipe: BinaryIO) -> bytes:
    if sys.platform != "win32":
        select.select([pipe], [], [], _SECONDS_FOR_A_WRITER)
        os.set_blocking(pipe.fileno(), True)
    return _within_limit(pipe)


def _within_limit(stream: BinaryIO) -> bytes:
    parts, size = [], 0
    while part := stream.read(limits.MIB):
        parts.append(part)
        if (size := size + len(part)) > limits.FILE_BYTES:
            raise too_large()
    return b"".join(parts)


def too_large() -> OverLimit:
    return OverLimit(f"larger than the file size limit of {limits.FILE_BYTES // limits.MIB} MiB")


def each(
    targets: Sequence[Target | ReccliError], work: Callable[[Recording], Result], *, parallel: bool = True
) -> Iterator[Result | ReccliError | None]:
    """Load each target and yield what `work` returns, or the error, or None if the file is passed over.

    With `parallel`, `work` and its results must survive pickling.
    """
    attempt = partial(_attempt, work=work)
    if not parallel or Target(STDIN, True) in targets:
        return map(attempt, targets)
    files = [each.path for each in targets if isinstance(each, Target) and not each.path.endswith(NEVER_RECORDINGS)]
    return workers.map_in_order(attempt, targets, files)


def _attempt(target: Target | ReccliError, work: Callable[[Recording], Result]) -> Result | ReccliError | None:
    if isinstance(target, ReccliError):
        return target
    try:
        with about(target.path):
            return work(load(target.path, named=target.named))
    except ReccliError as error:
        if type(error) is NotARecording and not target.named:
            return None
        return error.with_traceback(None)
