"""Sets up standard output and error: their encoding, colour and paging follow git's conventions."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TextIO

from reccli.errors import ReccliError
from reccli.output.words import safe

_PLAIN_GLYPHS = str.maketrans("─│…·→■█▏–", "-|~->##|-") | str.maketrans({"≥": ">=", "±": "+-"})
_LABELS = {"error": "\x1b[1;31m", "warning": "\x1b[1;33m"}


class ReaderLeft(Exception):
    """Raised when the pipe or pager was closed.

    Typer would turn a BrokenPipeError into exit status 1, which means "different".
    """


class Interrupted(Exception):
    """Raised for Ctrl-C, to carry it past Typer to the error boundary."""


def prepare() -> None:
    if sys.stdout is None:
        raise ReccliError("standard output is closed", "Send it to /dev/null instead.")
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace", write_through=False)


def write(text: str) -> None:
    """Write to standard output, with stand-ins for reccli's own glyphs where the encoding may lack them."""
    if not sys.stdout.encoding.lower().startswith("utf"):
        text = text.translate(_PLAIN_GLYPHS)
    sys.stdout.write(text)


class _PipeTolerantFile(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


def ignore_closed_pipes() -> None:
    """Make writes to a closed pipe do nothing, for commands whose work matters more than their output."""
    sys.stdout, sys.stderr = _tolerate_closed_pipe(sys.stdout), _tolerate_closed_pipe(sys.stderr)


def _tolerate_closed_pipe(stream: TextIO) -> TextIO:
    raw = io.BufferedWriter(_PipeTolerantFile(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(raw, stream.encoding, "backslashreplace", line_buffering=stream.isatty())


def wants_color(is_terminal: bool) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (is_terminal and os.environ.get("TERM") != "dumb")


def tell(message: str, label: str = "") -> None:
    """Write to standard error."""
    if label and wants_color(sys.stderr.isatty()):
        label = f"{_LABELS[label]}{label}\x1b[0m"
    lead = f"{label}: " if label else ""
    sys.stderr.write(f"{lead}{safe(message)}\n")
    sys.stderr.flush()


@contextmanager
def pager() -> Iterator[None]:
    """Send output through the user's pager. Warnings go there too, or the pager would draw over them."""
    import shutil
    import signal
    import subprocess

    from reccli import signals

    command = os.environ.get("RECCLI_PAGER", os.environ.get("PAGER", "less"))
    program = "cat"
    if command.split():
        program = command.split()[0].strip("\"'")
    if program == "cat" or not ("=" in program or shutil.which(program)):
        yield
        return
    process = subprocess.Popen(
        command, shell=True, stdin=subprocess.PIPE, env={"LESS": "FRX", "LV": "-c", **os.environ}
    )
    assert process.stdin
    saved = sys.stdout, sys.stderr
    sys.stdout = piped = io.TextIOWrapper(process.stdin, sys.stdout.encoding, "backslashreplace")
    if sys.stderr.isatty():
        sys.stderr = piped
    try:
        yield
    finally:
        sys.stdout, sys.stderr = saved
        with signals.handled({signal.SIGINT: signals.ignore}):  # Ctrl-C is the pager's now
            with suppress(BrokenPipeError):
                piped.close()
            process.wait()
