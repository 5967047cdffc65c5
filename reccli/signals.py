"""Borrows signal handlers for a while.

Ctrl-C belongs to a pager, an editor or a test run while one is open, and must wait while a file is swapped.
"""

import signal
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

ENDING = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]  # Windows has no SIGHUP
STOPPING = [signal.SIGINT, *ENDING]


def ignore(*_: object) -> None:
    """Do nothing on a signal. Unlike `SIG_IGN`, this handler is not inherited by a child process."""


def interrupt(number: int, _: object) -> None:
    """Raise KeyboardInterrupt as Ctrl-C does, so that temporary files are cleaned up."""
    raise KeyboardInterrupt(number)


def install(handlers: Mapping[signal.Signals, Any]) -> dict[signal.Signals, Any]:
    """Set some handlers, and return the earlier ones. A signal that is ignored, as under `nohup`, stays so."""
    heeded = [number for number in handlers if signal.getsignal(number) is not signal.SIG_IGN]
    return {number: signal.signal(number, handlers[number]) for number in heeded}


@contextmanager
def handled(handlers: Mapping[signal.Signals, Callable[..., object]]) -> Iterator[None]:
    """Use these handlers within the block, and the earlier ones after it.

    Python delivers signals to the main thread alone, so a block in any other thread needs no handler.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = install(handlers)
    try:
        yield
    finally:
        install(previous)


@contextmanager
def held_back() -> Iterator[None]:
    """Hold Ctrl-C and the other signals that stop a process back until the block is done."""
    caught: list[int] = []
    try:
        with handled(dict.fromkeys(STOPPING, lambda number, _: caught.append(number))):
            yield
    finally:
        if caught:
            signal.raise_signal(caught[0])
