"""Run a command with the probe in every Python process that it starts, and read what the probe logged."""

import ast
import os
import shutil
import signal
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from reccli import signals
from reccli.errors import ReccliError, os_cause
from reccli.model.node_ids import NodeId

PASSED, NOT_RUN, FAILED = "passed", "not run", "failed"

_PROBE = Path(__file__).with_name("probe")
_NORMAL_ENDS = (0, 1, 5)  # pytest's statuses for passed, failed, and nothing selected


class Observed(NamedTuple):
    status: int
    output: str
    opened: set[str]
    tests: dict[Path, dict[str, str]]  # by module, then by id within it: how the test ended
    partial: set[Path]  # modules that were not collected whole
    sessions: int
    flaws: list[str]  # why the run proves nothing unused


def watch(
    command: list[str] | str, *, capture: bool = False, folder: Path | None = None, extra: Mapping[str, str] = {}
) -> Observed:
    """A string is run by the shell."""
    with tempfile.TemporaryDirectory(prefix="reccli-trace-", ignore_cleanup_errors=True) as name:
        logs = os.path.realpath(name)
        for file in ("sitecustomize.py", "_reccli_probe.py"):
            shutil.copy(_PROBE / file, logs)
        environment = {**os.environ, **extra}
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, [logs, os.environ.get("PYTHONPATH")]))
        environment.pop("PYTEST_CURRENT_TEST", None)
        status, output = _run(command, environment, folder, capture=capture)
        return _observed(status, output, [list(_records(log)) for log in sorted(Path(logs).glob("*.log"))])


def _run(
    command: list[str] | str, environment: dict[str, str], folder: Path | None, *, capture: bool
) -> tuple[int, str]:
    streams: dict[str, Any] = (
        {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT} if capture else {}
    )
    try:
        process = subprocess.Popen(command, shell=isinstance(command, str), env=environment, cwd=folder, **streams)
    except OSError as error:
        raise ReccliError(f"cannot run {command[0]}: {os_cause(error)}") from None
    # A terminal sends Ctrl-C to the command too. It decides when to stop, and the logs are still wanted.
    handlers = {signal.SIGINT: signals.ignore, signal.SIGTERM: lambda *_: process.terminate()}
    with signals.handled({} if capture else handlers):
        output = process.communicate()[0] or b""
    status = process.returncode if process.returncode >= 0 else 128 - process.returncode  # a signal, as shells tell it
    return status, output.decode("utf-8", "replace")


def _records(log: Path) -> Iterator[tuple[Any, ...]]:
    for line in log.read_text("ascii", "replace").splitlines():
        try:
            yield ast.literal_eval(line)
        except (SyntaxError, ValueError):
            yield ("crashed",)


def _observed(status: int, output: str, logs: list[list[tuple[Any, ...]]]) -> Observed:
    records: dict[str, list[tuple[Any, ...]]] = defaultdict(list)
    for kind, *fields in (record for log in logs for record in log):
        records[kind].append(tuple(fields))
    endings: dict[NodeId, list[str]] = defaultdict(list)
    for log in logs:
        for test, ending in _endings(record[1:] for record in log if record[0] == "report"):
            endings[test].append(ending)
    homes = {(Path(os.path.realpath(path)), NodeId.parse(node_id)) for path, node_id in records["collected"]}
    shared_ids = Counter(test for _, test in homes)  # two projects in one run may both have tests/test_a.py::test_x
    tests: dict[Path, dict[str, str]] = defaultdict(dict)
    for module, test in homes:
        if shared_ids[test] == 1:
            tests[module][test.local] = worst(endings[test])
        else:
            tests[module][test.local] = NOT_RUN
    flaws = {
        "a pytest process or worker crashed": records["crashed"] or len(records["start"]) > len(records["finish"]),
        "collection failed": records["collection-failed"],
        "the run was interrupted": any(code not in _NORMAL_ENDS for (code,) in records["finish"]),
        "a Python subprocess ran without the probe (with -I, or its own PYTHONPATH)": records["untraced"],
    }
    partial = {Path(os.path.realpath(path)) for (path,) in records["partial"]}
    opened = {path for (path,) in records["open"]}
    return Observed(
        status, output, opened, dict(tests), partial, len(records["start"]), [flaw for flaw in flaws if flaws[flaw]]
    )


def _endings(reports: Iterable[tuple[Any, ...]]) -> Iterator[tuple[NodeId, str]]:
    phases: dict[NodeId, set[tuple[str, str]]] = defaultdict(set)
    for node_id, phase, outcome in reports:
        phases[NodeId.parse(node_id)].add((phase, outcome))
    for test, seen in phases.items():
        outcomes = {outcome for _, outcome in seen}
        if outcomes - {"passed", "skipped"} or ("teardown", "passed") not in seen:
            yield test, FAILED
        else:
            yield test, PASSED if outcomes == {"passed"} and ("call", "passed") in seen else NOT_RUN


def worst(endings: Iterable[str]) -> str:
    """Of several runs of a test. One that did not run says nothing against one that passed; a failure does."""
    return min(endings, key=(FAILED, PASSED, NOT_RUN).index, default=NOT_RUN)
