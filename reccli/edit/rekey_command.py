"""The `rekey` command, which gives files the names that their requests hash to."""

from typing import Annotated

from typer import Option

from reccli.edit.rename_plans import plan_rekey
from reccli.output import file_changes, options
from reccli.output.run import running
from reccli.project.workspace import Workspace

EXAMPLES = ("reccli rekey --dry-run", "reccli rekey tests/recordings && reccli normalize tests/recordings")


def command(
    paths: options.Paths = None,
    trace: options.Traces = None,
    force: Annotated[
        bool, Option("--force", help="Also a name that matches no scheme, though replay may still ask for it.")
    ] = False,
    check: options.Check = False,
    dry_run: options.DryRun = False,
    as_json: options.AsJson = False,
) -> None:
    """Where a recorder names files by request, give them the names that their requests hash to."""
    with running() as run:
        workspace = Workspace(paths, run)
        groups = [[rename] for rename in plan_rekey(workspace, trace or (), force=force)]
        file_changes.apply_and_report(run, workspace, groups, dry_run=dry_run, check=check, as_json=as_json)
