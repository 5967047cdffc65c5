import os
import shlex
import subprocess
import sys
import sysconfig
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

from tests.support import ROOT

RECCLI, TEXTCONV = (str(Path(sysconfig.get_path("scripts"), name)) for name in ("reccli", "reccli-textconv"))


class Timed(NamedTuple):
    seconds: list[float]
    megabytes: float

    @property
    def best(self):
        return min(self.seconds)

    @property
    def median(self):
        return median(self.seconds)


def reccli(arguments):
    return [RECCLI, *shlex.split(arguments)]


def python(script, *arguments):
    return [sys.executable, "-c", script, *map(str, arguments)]


def in_a_child(function, *arguments):
    """Inputs are built apart, since a process inherits its parent's peak memory."""
    script = f"from {function.__module__} import *; {function.__name__}(*{arguments!r})"
    subprocess.run(python(script), cwd=ROOT, check=True)


def side_by_side(first, second, rounds):
    """Each is a command and its folder. They take turns, so that a slow spell of the machine hits both."""
    runs = [(_measure(*first), _measure(*second)) for _ in range(rounds)]
    return [Timed([s for s, _ in side], max(mb for _, mb in side)) for side in zip(*runs, strict=True)]


def _measure(command, folder):
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        sys.exit(f"{command[:6]} exited with {process.returncode}")
    peak = usage.ru_maxrss if sys.platform == "darwin" else usage.ru_maxrss * 1024
    return time.perf_counter() - start, peak / 1e6


def row(label, figures, *, is_met=True):
    print(f"{label:<52}{figures}{'' if is_met else '  MISSED'}", flush=True)
