"""Locks on folders, which keep two reccli processes from writing there at once. A lock ends with its process."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from reccli.errors import Refused

_BUSY = "another reccli is writing to this folder"


@contextmanager
def locked(folder: str) -> Iterator[None]:
    """Hold a folder's lock for a moment, and wait for it if need be. Windows cannot lock a folder."""
    with ExitStack() as held:
        if sys.platform != "win32":
            with suppress(OSError):  # nor can some network file systems
                _lock(folder, held, wait=True)
        yield


@contextmanager
def claimed(folder: str) -> Iterator[None]:
    """Hold a folder's lock for a whole run. Refuse if another process has it."""
    with ExitStack() as held:
        try:
            if sys.platform == "win32":  # which deletes such a file when its process ends
                path = os.path.join(folder, ".reccli-lock")
                held.callback(os.close, os.open(path, os.O_CREAT | os.O_EXCL | os.O_TEMPORARY))
            else:
                _lock(folder, held, wait=False)
        except (BlockingIOError, FileExistsError):
            raise Refused(_BUSY, "Wait for it to end, or give --output another folder.", file=folder) from None
        except OSError:  # some network file systems have no locks
            pass
        yield


def _lock(folder: str, held: ExitStack, *, wait: bool) -> None:
    import fcntl

    handle = os.open(folder, os.O_RDONLY)
    held.callback(os.close, handle)
    fcntl.flock(handle, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
