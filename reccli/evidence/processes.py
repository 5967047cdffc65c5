"""Runs the user's commands. A signal to reccli stops the command, and every process that the command started.

A command that may use the terminal stays in reccli's process group, so that a debugger, Ctrl-Z and a pager at the end
of a pipe work as they do without reccli. The group then says nothing of which processes are the command's, so they are
found by descent, and by a variable that they inherit.
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, closing, suppress
from enum import Enum, auto
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from reccli import signals
from reccli.errors import ReccliError, os_cause

if TYPE_CHECKING:
    from psutil import Process

_SECONDS_TO_CLEAN_UP = 5  # CI runners and container engines kill reccli itself after about ten
_SECONDS_TO_LEAVE = 1  # after Ctrl-C, which a shell's background jobs ignore
_TICK = 0.1
_PASSED_ON = [*signals.STOPPING, *(number for number in signal.Signals if number.name == "SIGQUIT")]


class Output(Enum):
    """Where a command prints."""

    SHOWN = auto()  # on reccli's own streams
    ON_STANDARD_ERROR = auto()  # since standard output is for reccli's report
    CAPTURED = auto()


_OPTIONS: dict[Output, dict[str, Any]] = {
    Output.SHOWN: {},
    Output.ON_STANDARD_ERROR: {"stdin": subprocess.DEVNULL, "stdout": 2, "start_new_session": True},
    Output.CAPTURED: {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT},
}


class Finished(NamedTuple):
    pid: int
    status: int
    output: str  # if it was captured
    was_signalled: bool


def run(
    command: list[str] | str,
    output: Output,
    environment: Mapping[str, str] = os.environ,
    folder: Path | None = None,
    stdin: bytes | None = None,
) -> Finished:
    """Run a command to its end. A command that is a string is run by the shell.

    After a signal, this returns only if the command is SHOWN, since its status is then the answer. Otherwise it raises
    KeyboardInterrupt. Either way, none of the command's processes is left.
    """
    caught: list[int] = []
    handlers = dict.fromkeys(_PASSED_ON, lambda number, _: caught.append(number))
    with signals.handled(handlers), closing(_Witness()) as witness, ExitStack() as files:
        source = None
        if stdin is not None:  # unlike a pipe, a file cannot block if the command leaves it unread
            source = files.enter_context(tempfile.TemporaryFile())
            source.write(stdin)
            source.seek(0)
        job = _Job(command, output, environment, folder, source)
        handled = 0
        while not job.wait(_TICK) or handled < len(caught):
            for number in caught[handled:]:
                handled += 1
                job.send(number, group_has_it=witness.was_signalled())
            # What Ctrl-C means is up to the command: a debugger goes on, and a suite may take long to tear down.
            if caught and (job.process.poll() is not None or set(caught) != {signal.SIGINT}):
                break
        if caught:
            job.stop(was_told_to=set(caught) != {signal.SIGINT})
    if caught and output is not Output.SHOWN:
        raise KeyboardInterrupt(caught[0])
    status = job.process.returncode
    if status < 0:
        status = 128 - status  # a signal, as shells tell it
    return Finished(job.process.pid, status, job.printed.decode("utf-8", "replace"), bool(caught))


class _Job:
    """A running command, with all the processes that it has started."""

    def __init__(
        self,
        command: list[str] | str,
        output: Output,
        environment: Mapping[str, str],
        folder: Path | None,
        stdin: IO[bytes] | None,
    ) -> None:
        self._mark = f"RECCLI_JOB_{os.urandom(6).hex().upper()}"  # in the name, so that one job can run within another
        self._shares_the_group = "start_new_session" not in _OPTIONS[output]
        self._seen: set[Process] = set()
        self._has_ended = False
        self.printed = b""
        marked = {**environment, self._mark: "1"}
        options: dict[str, Any] = _OPTIONS[output] | ({"stdin": stdin} if stdin else {})
        try:
            self.process = subprocess.Popen(command, shell=isinstance(command, str), env=marked, cwd=folder, **options)
        except OSError as error:
            name = command if isinstance(command, str) else command[0]
            raise ReccliError(f"cannot run {name}: {os_cause(error)}") from None

    def wait(self, seconds: float) -> bool:
        """Tell whether the command ends within some time."""
        if not self._has_ended:
            with suppress(subprocess.TimeoutExpired):
                self.printed = self.process.communicate(timeout=seconds)[0] or b""
                self._has_ended = True
        return self._has_ended

    def send(self, number: int, *, group_has_it: bool) -> None:
        """Pass a signal on to the processes that lack it. A second Ctrl-C would cut their cleaning up short."""
        processes = self._find_processes()
        if sys.platform == "win32":  # the console has sent it to them all
            return
        if group_has_it and number == signal.SIGINT and self._shares_the_group:
            return  # a server that left the terminal's group must outlive a Ctrl-C in the debugger
        if group_has_it:
            processes = [process for process in processes if _group(process.pid) != os.getpgrp()]
        _send(number, processes)

    def stop(self, *, was_told_to: bool) -> None:
        """Give the processes time to end, and then kill those that are left."""
        if not was_told_to:
            _send(signal.SIGTERM, self._find_survivors(_SECONDS_TO_LEAVE))
        _send(getattr(signal, "SIGKILL", signal.SIGTERM), self._find_survivors(_SECONDS_TO_CLEAN_UP))
        self.process.wait()

    def _find_survivors(self, seconds: float) -> list["Process"]:
        deadline = time.monotonic() + seconds
        while (left := self._find_processes()) and time.monotonic() < deadline:
            time.sleep(_TICK)
        return left

    def _find_processes(self) -> list["Process"]:
        """Return the command's living processes. Parents come first, or a shell could go on to its next command."""
        import psutil  # slow to import, and needed only after a signal

        living = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.status() != psutil.STATUS_ZOMBIE:
                    living.append(process)
                    if process not in self._seen and self._has_started(process):
                        self._seen.update([process, *process.children(recursive=True)])
        return sorted(self._seen.intersection(living), key=lambda process: (process.create_time(), process.pid))

    def _has_started(self, process: "Process") -> bool:
        if self.process.pid in (process.pid, _group(process.pid)):
            return True
        return process.parent() in self._seen or self._mark in process.environ()


class _Witness:
    """An idle process in reccli's group. It dies of a signal that went to the whole group, as a terminal's Ctrl-C does.

    A signal handler cannot tell such a signal from one that went to reccli alone.
    """

    def __init__(self) -> None:
        self._process = self._start()

    def _start(self) -> "subprocess.Popen[bytes]":
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        return subprocess.Popen("read line", shell=True, stdin=pipe, stdout=nowhere, stderr=nowhere)

    def was_signalled(self) -> bool:
        try:
            self._process.wait(2 * _TICK)
        except subprocess.TimeoutExpired:
            return False
        self.close()
        self._process = self._start()
        return True

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()


def _group(pid: int) -> int | None:
    if sys.platform != "win32":
        with suppress(OSError):
            return os.getpgid(pid)
    return None


def _send(number: int, processes: Iterable["Process"]) -> None:
    import psutil

    for process in processes:
        with suppress(psutil.Error):  # it has ended meanwhile, or is another user's
            process.send_signal(number)
