"""The `restore` command, which puts back the files of a re-recording that changed only noise."""

from reccli.diff.restore.choice import RestorePlan
from reccli.diff.restore.git_steps import keep_discarded, plan_restore
from reccli.output import file_changes, options
from reccli.output.run import Run, running
from reccli.project.workspace import Workspace

EXAMPLES = ("reccli restore --dry-run", "reccli restore tests/cassettes")


def command(
    paths: options.Paths = None,
    dry_run: options.DryRun = False,
    full: options.Full = False,
    as_json: options.AsJson = False,
) -> None:
    """Put back from git the files of a re-recording that changed only noise."""
    with running(full=full) as run:
        workspace = Workspace(paths, run)
        planned = plan_restore(workspace)
        way_back = keep_discarded(workspace, planned) if planned.groups and not dry_run else None
        try:
            file_changes.apply_and_report(run, workspace, planned.groups, dry_run=dry_run, as_json=as_json)
            _sum_up(run, planned, dry_run=dry_run)
        finally:
            if way_back:
                run.note(f"to bring back what was discarded, run: {way_back}")


def _sum_up(run: Run, planned: RestorePlan, *, dry_run: bool) -> None:
    run.warn_of_many(planned.kept)
    if planned.groups and not run.status:
        verb = "would go" if dry_run else "went"
        lines_left = planned.lines - planned.lines_saved
        run.note(f"the recordings' diff {verb} from {planned.lines:,} to {lines_left:,} lines")
