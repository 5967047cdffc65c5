"""The `adopt` command, which stores the requests that tests now send in their nearest recordings."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Annotated

from typer import Option

from reccli.mend import adopt, misses, renaming
from reccli.mend import adopt_view as view
from reccli.mend.adopt import AdoptOptions
from reccli.mend.adopt_rounds import AdoptRounds
from reccli.mend.request_source import RequestSource
from reccli.mend.storing import Storage
from reccli.model.changes import FileChange
from reccli.output import file_changes, options
from reccli.output.run import Run, running
from reccli.project.workspace import Workspace

EXAMPLES = (
    "reccli adopt --run pytest",
    "reccli adopt --run 'pytest -n auto' --prompts --test test_weather",
    "reccli adopt --trace trace.json --cause 'service_tier added' --dry-run",
    "reccli adopt --request body.json tests",
)


def command(
    paths: options.Paths = None,
    test_commands: options.TestCommands = None,
    trace: options.Traces = None,
    request: options.RequestFile = None,
    prompts: Annotated[bool, Option("--prompts", help="Also keep a reply under changed messages.")] = False,
    force: Annotated[bool, Option("--force", help="Also keep a reply that may not fit, as you vouch for it.")] = False,
    test: options.OnlyTest = None,
    cause: Annotated[str, Option("--cause", metavar="TEXT", help="Only this cause, as `why` words it.")] = "",
    no_baseline: options.NoBaseline = False,
    dry_run: options.DryRun = False,
    as_json: options.AsJson = False,
) -> None:
    """Store the requests that tests now send in their nearest recordings, and keep the replies."""
    options.at_most_one(run=test_commands, trace=trace)
    source = RequestSource(test_commands or (), trace or (), request, use_baseline=not no_baseline)
    wanted = AdoptOptions(test, cause, prompts, force)
    with running() as run:
        workspace = Workspace(paths, run)
        if test_commands and not dry_run:
            _adopt_and_test(run, AdoptRounds(workspace, partial(source.examine, workspace), wanted), as_json=as_json)
            return
        result = source.examine(workspace)
        run.warn_of_findings(result.runs.blind_spots)
        planned = misses.plan_adoption(result, wanted, is_trial=bool(test_commands))
        groups = [[change for storage in group for change in storage.changes] for group in planned.groups]
        renamed = renaming.plan(workspace, adopt.select(result.new, wanted), result)
        file_changes.apply_and_report(run, workspace, [renamed.changes, *groups], dry_run=dry_run, as_json=as_json)
        storages = [storage for group in planned.groups for storage in group]
        _warn_of_doubts(run, storages)
        if not test_commands and (guesses := view.describe_guesses(storages)):
            run.note(guesses)
        _note_findings(run, view.describe_left([*renamed.left, *planned.left]))


def _adopt_and_test(run: Run, rounds: AdoptRounds, *, as_json: bool) -> None:
    def report_changes(changes: Sequence[FileChange]) -> None:
        for change in changes:
            file_changes.report_change(run, change, pretend=False, as_json=as_json)

    def report(kept: Sequence[Storage]) -> None:
        for storage in kept:
            report_changes(view.as_confirmed(storage))
        _warn_of_doubts(run, kept)

    try:
        last_run, left, tally = rounds.run(report, report_changes)
    except KeyboardInterrupt:
        run.note("every file is whole")
        raise
    run.warn_of_findings(last_run.runs.blind_spots)
    _note_findings(run, view.describe_left(left))
    if last_run.new or last_run.failures:
        run.found()
    if as_json:
        run.note(view.describe_tally(tally))
    else:
        run.print(view.describe_tally(tally))


def _warn_of_doubts(run: Run, storages: Sequence[Storage]) -> None:
    for doubt in view.describe_doubts(storages):
        run.warn(doubt)


def _note_findings(run: Run, lines: Iterable[str]) -> None:
    for line in lines:
        run.note(line)
        run.found()
