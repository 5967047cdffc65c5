"""Put changes on disk, so that whatever happens each file is either wholly old or wholly new.

New content is staged in a temporary file beside its target, then swapped in under a lock, and only if the file is
still as it was read. A rename never overwrites.
"""

import hashlib
import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from reccli import signals
from reccli.errors import Refused, about, os_cause
from reccli.files.find import STDIN, TEMPORARY_SUFFIX


class Change(NamedTuple):
    path: str
    fingerprint: str  # of the bytes that the change was worked out from
    content: bytes | None = None  # None if only the name changes
    new_path: str | None = None
    copy: bool = False  # leave the old file where it is
    notes: tuple[str, ...] = ()


def fingerprint(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def check(change: Change) -> None:
    """Refuse, before anything is written, what could never be saved."""
    with about(change.path):
        if change.path == STDIN or not os.path.isfile(change.path):
            raise Refused("only a regular file can be edited", "Save it to a file first.")
        moves_folder = change.new_path and os.path.dirname(change.new_path) != os.path.dirname(change.path)
        if moves_folder and os.path.islink(change.path):
            raise Refused("it is a link, which moving could break", "Move the file that it points to instead.")


def taken(change: Change) -> Refused:
    hint = "Compare the two with `reccli diff`, and remove the one that is not needed."
    return Refused(f"its new name is taken by {change.new_path}", hint, file=change.path)


def commit(changes: Sequence[Change]) -> None:
    """Make changes that belong together. All are staged and checked before the first takes effect."""
    with ExitStack() as cleanup:
        staged = [_stage(change, cleanup) for change in changes]
        folders = {os.path.dirname(os.path.realpath(path)) for c in changes for path in (c.path, c.new_path or c.path)}
        for folder in sorted(folders):
            cleanup.enter_context(_locked(folder))
        for change in changes:
            if change.new_path and os.path.lexists(change.new_path):
                raise taken(change)
            with about(change.path), open(change.path, "rb") as file:
                if fingerprint(file.read()) != change.fingerprint:
                    raise Refused("something else changed it meanwhile, so it was left alone", "Run the command again.")
        with _uninterrupted():
            for change, temporary in zip(changes, staged, strict=True):
                with about(change.path):
                    _swap(change, temporary)


def _stage(change: Change, cleanup: ExitStack) -> str | None:
    with about(change.path):
        try:
            if change.new_path:
                os.makedirs(os.path.dirname(change.new_path) or os.curdir, exist_ok=True)
            if change.content is None:
                return None
            target = change.new_path if change.new_path and not os.path.islink(change.path) else change.path
            with _uninterrupted():
                handle, temporary = tempfile.mkstemp(TEMPORARY_SUFFIX, ".", os.path.dirname(os.path.realpath(target)))
                cleanup.callback(_discard, temporary)
            with open(handle, "wb") as file:
                file.write(change.content)
                file.flush()
                os.fsync(handle)
            _copy_ownership(change.path, temporary)
        except OSError as error:
            raise Refused(f"cannot write: {os_cause(error)}", "The file is unchanged.") from None
        return temporary


def _copy_ownership(source: str, target: str) -> None:
    if hasattr(os, "chown"):
        status = os.stat(source)
        with suppress(OSError):  # only root may give a file away
            os.chown(target, status.st_uid, status.st_gid)
    shutil.copymode(source, target)


def _discard(path: str) -> None:
    with suppress(OSError):
        os.unlink(path)


def _swap(change: Change, temporary: str | None) -> None:
    if change.new_path and os.path.lexists(change.new_path):
        raise taken(change)
    if change.new_path and temporary and not os.path.islink(change.path):
        # The new file appears before the old one goes, so a crash between the two loses nothing.
        os.rename(temporary, change.new_path)
        if not change.copy:
            os.unlink(change.path)
        return
    if temporary:
        os.replace(temporary, os.path.realpath(change.path))
    if change.new_path:
        os.rename(change.path, change.new_path)


@contextmanager
def _locked(folder: str) -> Iterator[None]:
    """Keeps another reccli from slipping in between the check and the swap. Windows cannot lock a folder."""
    with ExitStack() as held:
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):  # nor can some network file systems
                handle = os.open(folder, os.O_RDONLY)
                held.callback(os.close, handle)
                fcntl.flock(handle, fcntl.LOCK_EX)
        yield


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold Ctrl-C and SIGTERM back until the block is done."""
    caught: list[int] = []
    try:
        with signals.handled(dict.fromkeys((signal.SIGINT, signal.SIGTERM), lambda number, _: caught.append(number))):
            yield
    finally:
        if caught:
            signal.raise_signal(caught[0])
