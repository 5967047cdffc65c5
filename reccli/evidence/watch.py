"""Runs a command with the probe in every Python process that it starts, and reads what the probe logged."""

import ast
import os
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from reccli.evidence import processes, shell_commands
from reccli.evidence.probe import _reccli_cipher
from reccli.evidence.processes import Output
from reccli.model.node_ids import NodeId

PASSED, NOT_RUN, FAILED = "passed", "not run", "failed"

_PROBE = Path(__file__).with_name("probe")
_PLACED = "reccli-trace-"  # how the name of its folder starts during a run
_NORMAL_ENDS = (0, 1, 5)  # pytest's statuses for passed, failed, and nothing selected
_GOOD_ENDS = (0, 5)

Log: TypeAlias = dict[str, list[tuple[Any, ...]]]  # one process's records, by kind


class Flaw(Enum):
    """A reason why a run cannot prove any recording unused."""

    CRASHED = "a pytest process or worker crashed"
    COLLECTION_FAILED = "collection failed"
    INTERRUPTED = "the run was interrupted"
    COMMAND_FAILED = "the command failed, and may have left out a configuration"
    STOPPED = "the run stopped early"
    ONLY_PREPARED = "pytest only collected or set up the tests"
    NARROWED = "it ran only the tests that failed last time"
    MISSED = "the probe failed to note something that a test did"
    UNFOLLOWED = "cassetter, which opens its files unseen, could not be followed"
    UNTRACED = "a subprocess that may be Python ran without the probe (with -I, or its own PYTHONPATH)"


@dataclass(frozen=True)
class Observed:
    status: int
    output: str
    records: Log
    tests: dict[Path, dict[str, str]]  # by module, then by id within it: how the test ended
    is_pytest: bool = False  # the command was pytest itself, so no other run could have followed
    was_signalled: bool = False

    @property
    def has_failed(self) -> bool:
        """Whether the command or any pytest in it failed. A pipe or a script may hide pytest's status."""
        finishes = self.records["finish"]
        has_bad_end = any(status not in _GOOD_ENDS for (status,) in finishes)
        has_not_started = not set(self.records["launch"]).issubset(self.records["start"])
        return bool(self.status) or has_bad_end or has_not_started or self.sessions > len(finishes)

    @property
    def opened(self) -> set[str]:
        return {path for (path,) in self.records["open"] + self.records["loaded"]}

    @property
    def partial(self) -> set[Path]:
        """The modules and folders that pytest did not collect completely."""
        return {Path(os.path.realpath(path)) for (path,) in self.records["partial"]}

    @property
    def sessions(self) -> int:
        return len(self.records["start"])

    @property
    def flaws(self) -> list[Flaw]:
        finishes = self.records["finish"]
        signs = {
            Flaw.CRASHED: self.records["crashed"] or self.sessions > len(finishes),
            Flaw.COLLECTION_FAILED: self.records["collection-failed"],
            Flaw.INTERRUPTED: self.was_signalled or any(status not in _NORMAL_ENDS for (status,) in finishes),
            Flaw.STOPPED: self.records["stopped"],
            Flaw.ONLY_PREPARED: self.records["only-prepared"],
            Flaw.NARROWED: self.records["narrowed"],
            Flaw.MISSED: self.records["missed"],
            Flaw.UNFOLLOWED: any(recorder == "cassetter" for recorder, _ in self.records["unfollowed"]),
            Flaw.UNTRACED: self.records["untraced"],
            Flaw.COMMAND_FAILED: self.has_failed and self.sessions and not self.is_pytest,
        }
        return [flaw for flaw, sign in signs.items() if sign]


def watch(
    command: list[str] | str, output: Output, *, folder: Path | None = None, extra: Mapping[str, str] = {}
) -> Observed:
    """Run a command under the probe, and return what was observed. A command that is a string is run by the shell."""
    with placed_probe() as probe:
        environment = {**os.environ, **extra, "PYTHONPATH": python_path_with(probe)}
        environment.pop("PYTEST_CURRENT_TEST", None)
        finished = processes.run(command, output, environment, folder)
        observed = read_logs(probe, finished.status, finished.output)
    is_pytest = shell_commands.is_pytest(command) and _has_run_pytest_directly(command, finished.pid, observed)
    return replace(observed, is_pytest=is_pytest, was_signalled=finished.was_signalled)


def _has_run_pytest_directly(command: list[str] | str, pid: int, observed: Observed) -> bool:
    """Tell whether a command's own process ran the only session. A script may be called `pytest` too."""
    if len(observed.records["process"]) != 1:
        return False
    if sys.platform == "win32":  # where a launcher always stands in between
        return True
    own, parent = observed.records["process"][0]
    return pid == own or (isinstance(command, str) and pid == parent)


class PlacedProbe(NamedTuple):
    folder: Path
    key: str  # with which it encrypts the requests that it logs


@contextmanager
def placed_probe() -> Iterator[PlacedProbe]:
    """Copy the probe into a temporary folder, where it also writes its logs."""
    with tempfile.TemporaryDirectory(prefix=_PLACED, ignore_cleanup_errors=True) as name:
        folder = Path(os.path.realpath(name))
        for file in _PROBE.glob("*.py"):
            if file.stem != "__init__":
                shutil.copy(file, folder)
        yield PlacedProbe(folder, os.urandom(32).hex())


def python_path_with(probe: PlacedProbe) -> str:
    entries = [str(probe.folder), str(probe.folder / f"key-{probe.key}"), os.environ.get("PYTHONPATH")]
    return os.pathsep.join(filter(None, entries))


def read_logs(probe: PlacedProbe, status: int, output: str = "") -> Observed:
    logs = [_read_log(file, probe.key) for file in sorted(probe.folder.glob("*.log"))]
    records: Log = defaultdict(list)
    for log in logs:
        for kind, found in log.items():
            records[kind] += found
    return Observed(status, output, records, _tests(logs, records["collected"]))


def find_placed_probe() -> Path | None:
    """Return the folder of the probe that this process was started under, or None."""
    folders = map(Path, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    return next((folder for folder in folders if folder.name.startswith(_PLACED) and folder.is_dir()), None)


def _read_log(file: Path, key: str) -> Log:
    log: Log = defaultdict(list)
    for line in file.read_text("ascii", "replace").splitlines():
        try:
            kind, *fields = ast.literal_eval(line)
            if kind == "encrypted":
                kind, *fields = ast.literal_eval(_reccli_cipher.decrypt(key, fields[0]))
        except (SyntaxError, ValueError):
            kind, fields = "crashed", []
        log[kind].append(tuple(fields))
    return log


def _tests(logs: list[Log], collected: list[tuple[Any, ...]]) -> dict[Path, dict[str, str]]:
    endings: dict[NodeId, list[str]] = defaultdict(list)
    for log in logs:
        for test, ending in _endings(log["report"]):
            endings[test].append(ending)
    homes = {(Path(os.path.realpath(path)), NodeId.parse(node_id)) for path, node_id in collected}
    modules_with = Counter(test for _, test in homes)  # two projects in one run may both have tests/test_a.py::test_x
    tests: dict[Path, dict[str, str]] = {}
    for module, test in homes:
        tests.setdefault(module, {})[test.local] = worst(endings[test]) if modules_with[test] == 1 else NOT_RUN
    return tests


def _endings(reports: Iterable[tuple[Any, ...]]) -> Iterator[tuple[NodeId, str]]:
    phases: dict[NodeId, set[tuple[str, str]]] = defaultdict(set)
    for node_id, phase, outcome in reports:
        phases[NodeId.parse(node_id)].add((phase, outcome))
    for test, seen in phases.items():
        outcomes = {outcome for _, outcome in seen}
        if outcomes - {"passed", "skipped"} or ("teardown", "passed") not in seen:
            yield test, FAILED
        elif outcomes == {"passed"} and ("call", "passed") in seen:
            yield test, PASSED
        else:
            yield test, NOT_RUN


def worst(endings: Iterable[str]) -> str:
    """Return the ending that counts for a test that ran several times.

    A failure outweighs a pass, and a pass outweighs not running.
    """
    return min(endings, key=(FAILED, PASSED, NOT_RUN).index, default=NOT_RUN)
