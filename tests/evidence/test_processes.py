"""Signals and the terminal, for each command that runs another."""

import os
import select
import shlex
import signal
import subprocess
import sys
import threading
import time
from functools import partial
from pathlib import Path

import psutil
import pytest

from reccli.evidence import processes
from reccli.evidence.processes import Output
from tests.suites import NEW_PYTEST
from tests.support import CASSETTE, posix_only, save

pytestmark = posix_only

RECCLI = [sys.executable, "-m", "reccli"]
AS_IN_THE_FOREGROUND = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it

# An orphan, a process in a session of its own without the environment, and a grandchild.
FAMILY = f"""
(sleep 60 & echo $! >> pids)
{shlex.quote(sys.executable)} -Sc 'import os
os.setsid(); os.execve("/bin/sh", ["sh", "-c", "echo $$ >> pids; exec sleep 60"], {{}})' &
sh -c 'echo $$ >> pids; exec sleep 60'
touch went-on
"""

COUNTS_INTERRUPTS = """
import signal, sys, time
caught = []
signal.signal(signal.SIGINT, lambda *_: caught.append(1))
open("pids", "w").write("1")
while not caught: time.sleep(0.01)
time.sleep(0.5)
sys.exit(len(caught))
"""


def wait_for_pids(count):
    deadline = time.monotonic() + 30
    while not Path("pids").exists() or len(Path("pids").read_text().split()) < count:
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return list(map(int, Path("pids").read_text().split()))


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def start(*arguments):
    save("tapes/a.yaml", CASSETTE)
    return subprocess.Popen([*RECCLI, *arguments], start_new_session=True, preexec_fn=AS_IN_THE_FOREGROUND)


@pytest.mark.parametrize(
    ("arguments", "number"),
    [
        ("trace -o t.json -- sh -c", signal.SIGTERM),
        ("serve tapes --run", signal.SIGHUP),
        ("serve tapes --run", signal.SIGINT),
        ("why --run", signal.SIGTERM),
        ("prune --collect", signal.SIGTERM),
    ],
)
def test_a_signal_stops_the_command_with_all_its_children(arguments, number):
    with start(*arguments.split(), FAMILY) as process:
        pids = wait_for_pids(3)
        process.send_signal(number)
        assert process.wait(30) == 128 + number
    assert not any(map(is_running, pids))
    assert not Path("went-on").exists()


def test_a_command_that_ignores_the_signal_is_killed(monkeypatch):
    monkeypatch.setattr(processes, "_SECONDS_TO_CLEAN_UP", 0.1)
    threading.Thread(target=lambda: wait_for_pids(1) and os.kill(os.getpid(), signal.SIGTERM)).start()
    finished = processes.run("trap '' TERM; echo $$ > pids; sleep 30", Output.SHOWN)
    assert finished.status == 128 + signal.SIGKILL


@pytest.mark.parametrize("send", ["kill", "killpg"])
def test_ctrl_c_reaches_the_command_once(send):
    with start("trace", "-o", "t.json", "--", sys.executable, "-c", COUNTS_INTERRUPTS) as process:
        wait_for_pids(1)
        getattr(os, send)(process.pid, signal.SIGINT)
        assert process.wait(30) == 1


def test_the_debugger_has_the_terminal_and_outlives_ctrl_c():
    import pty

    save("tapes/a.yaml", CASSETTE)
    save("test_a.py", "def test_a():\n    tide = 6\n    assert not tide")
    ours, theirs = pty.openpty()

    def take_the_terminal():
        os.login_tty(theirs)
        AS_IN_THE_FOREGROUND()

    def answer(expected, typed):
        shown = b""
        while expected not in shown:
            assert select.select([ours], [], [], 30)[0], shown
            shown += os.read(ours, 65536)
        os.write(ours, typed)

    command = [*RECCLI, "serve", "tapes", "--run", shlex.join([*NEW_PYTEST, "--pdb"])]
    with subprocess.Popen(command, preexec_fn=take_the_terminal) as process, open(ours), open(theirs):
        answer(b"(Pdb)", b"p 'slept'.upper() + __import__('time').sleep(print('asleep'.upper()) or 30)\n")
        answer(b"ASLEEP", b"\x03")
        answer(b"(Pdb)", b"p f'<{tide * 7}>'\n")
        answer(b"<42>", b"continue\n")
        answer(b"no request arrived", b"")
        assert process.wait(30)
