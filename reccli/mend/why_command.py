"""The `why` command, which explains the requests that no recording holds."""

from typing import Annotated

from typer import Option

from reccli.mend import misses
from reccli.mend import why_view as view
from reccli.mend.recording_run import RecordCommand
from reccli.mend.request_source import RequestSource
from reccli.mend.trial import RunResult
from reccli.output import options, request_changes
from reccli.output.run import Run, running
from reccli.output.words import one_line, shell_command
from reccli.plurals import counted
from reccli.project.workspace import Workspace

EXAMPLES = (
    "reccli why --run pytest",
    "reccli why --trace trace.json --write-baseline",
    "reccli why --run pytest --record 'pytest --record-mode=rewrite'",
    "reccli why --request body.json tests",
)


def command(
    paths: options.Paths = None,
    test_commands: options.TestCommands = None,
    trace: options.Traces = None,
    request: options.RequestFile = None,
    to_record: Annotated[
        bool, Option("--to-record", help="Print only the ids of the tests that need a new recording.")
    ] = False,
    record: Annotated[
        str | None,
        Option("--record", metavar="COMMAND", help="Run a shell command with those ids added, if there are any."),
    ] = None,
    write_baseline: options.WriteBaseline = False,
    no_baseline: options.NoBaseline = False,
    dry_run: options.DryRun = False,
    full: options.Full = False,
    as_json: options.AsJson = False,
    color: options.Color = "auto",
) -> None:
    """Explain the requests that no recording holds, each beside the nearest one."""
    options.at_most_one(request=request, to_record=to_record, record=record, write_baseline=write_baseline)
    options.at_most_one(to_record=to_record, record=record, json=as_json)
    options.at_most_one(write_baseline=write_baseline, no_baseline=no_baseline)
    options.only_with("--write-baseline or --record", write_baseline or record, dry_run=dry_run)
    recorder = None if record is None else RecordCommand(record)
    source = RequestSource(test_commands or (), trace or (), request, use_baseline=not (no_baseline or write_baseline))
    with running(color, full=full) as run:
        workspace = Workspace(paths, run)
        result = source.examine(workspace)
        run.warn_of_findings(result.runs.blind_spots)
        if as_json:
            run.write_json(map(request_changes.as_json, result.explained if write_baseline else result.new))
        if write_baseline:
            _write_baseline(run, workspace, result, dry_run=dry_run)
            return
        arguments = [*workspace.paths, *source.arguments]
        if recorder:
            _record(run, recorder, result, arguments, dry_run=dry_run)
            return
        if to_record:
            for test_id in misses.list_tests_to_record(result):
                run.print(one_line(test_id))
        elif not as_json:
            view.report(run.screen(), result.new, arguments, full=full, can_accept=not (request or no_baseline))
        _sum_up(run, result)


def _sum_up(run: Run, result: RunResult) -> None:
    accepted = len(result.explained) - len(result.new)
    if result.new:
        run.found()
    elif result.failures:
        for command, status in result.failures.items():
            ending = f"exited with {status}" if status else "had failing tests"
            run.warn_of_findings([f"`{command}` {ending}, for another reason"])
    elif not run.status:
        run.note("no new findings" if accepted else "every request is recorded")
    if accepted:
        run.note(f"the baseline accepts {counted(accepted, 'request')} that no recording holds")


def _record(run: Run, recorder: RecordCommand, result: RunResult, arguments: list[str], *, dry_run: bool) -> None:
    test_ids = misses.list_tests_to_record(result)
    tests, others = counted(len(test_ids), "test"), misses.list_unmended_by_recording(result)
    why = shell_command("reccli", "why", *arguments)
    if not test_ids:
        run.note("no test needs a new recording, so nothing was run")
    elif dry_run:
        run.note(f"would record {tests} with:")
        run.print(f"{recorder.command} {shell_command(*test_ids)}")
    else:
        run.note(f"recording {tests} with {recorder.command}")
        if status := recorder.run(test_ids):
            run.warn_of_findings([f"`{recorder.command}` exited with {status}"])
    if others:
        run.note(f"that leaves {view.amount(others)}; see `{why}`")
    if not test_ids or dry_run:
        _sum_up(run, result)
    elif others:
        run.found()
    elif failing := misses.count_other_failures(result):
        run.warn_of_findings([f"{counted(failing, 'test fails', 'tests fail')} for another reason"])


def _write_baseline(run: Run, workspace: Workspace, result: RunResult, *, dry_run: bool) -> None:
    requests = counted(len(result.explained), "request")
    if dry_run:
        run.note(f"would accept {requests} in the baseline")
    else:
        run.note(f"wrote {misses.write_baseline(workspace, result)}, which accepts {requests}; commit it")
