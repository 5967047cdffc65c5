"""Runs tests under the probe, for `trace` and for the `--run` of other commands."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from reccli.errors import about
from reccli.evidence import access_times
from reccli.evidence.processes import Output
from reccli.evidence.runs import Runs, traces, tracing
from reccli.evidence.runs.in_process import OwnTrace
from reccli.evidence.runs.traces import Trace
from reccli.model.sent import SentRequest
from reccli.project import find, own_files
from reccli.project.workspace import Workspace

Cleaner = Callable[[SentRequest], SentRequest]  # the scrubber's, since a trace must hold no secret


class TestRuns(NamedTuple):
    runs: Runs
    failures: dict[str, int]  # the exit status of each command that did not pass; 0 if a pipe hid it


def trace_command(workspace: Workspace, clean: Cleaner, command: list[str], output: str) -> Trace:
    """Run the tests, write their trace, and return it."""
    own_files.reserve(output, traces.FORMAT, "a trace")
    trace = _record(workspace, clean, command, Output.SHOWN, any_reader=True)
    with about(output):
        Path(output).write_bytes(traces.dump(trace))
    return trace


def run_tests(
    workspace: Workspace,
    clean: Cleaner,
    commands: Sequence[str],
    trace_files: Sequence[str] = (),
    *,
    any_reader: bool = False,
) -> TestRuns:
    """Trace each shell command, and return those traces together with the ones in some files."""
    by_name = {file: traces.read(file) for file in trace_files}
    failures = {}
    for command in commands:
        workspace.reporter.note(f"running {command}")
        trace = _record(workspace, clean, command, Output.ON_STANDARD_ERROR, any_reader=any_reader)
        by_name[f"`{command}`"] = trace
        if trace.has_failed:
            failures[command] = trace.status
    return TestRuns(Runs(by_name, workspace.project), failures)


@contextmanager
def trace_own_process(workspace: Workspace, clean: Cleaner, own: OwnTrace, command: str) -> Iterator[Runs]:
    """Yield the trace of this process so far. It is not traced within the block."""
    with own.paused() as observed:
        has_requests = observed.records["sent"] or observed.records["keyed-miss"]
        to_read = find.files_in(str(workspace.root)) if has_requests else []  # a clean run needs none
        with access_times.unnoticed(map(Path, to_read)):
            digests = tracing.digest_recordings(workspace.project, to_read)
            trace = _without_credentials(clean, tracing.build_trace(observed, workspace.project, digests))
            yield Runs({f"`{command}`": trace}, workspace.project)


def _record(
    workspace: Workspace, clean: Cleaner, command: list[str] | str, output: Output, *, any_reader: bool
) -> Trace:
    try:
        trace = tracing.record(command, workspace.project, output, any_reader=any_reader)
    finally:
        workspace.refresh()
    return _without_credentials(clean, trace)


def _without_credentials(clean: Cleaner, trace: Trace) -> Trace:
    return replace(trace, requests=list(map(clean, trace.requests)))
