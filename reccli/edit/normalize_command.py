"""The `normalize` command, which makes ids and times stable."""

from typing import Annotated

from typer import Option

from reccli.edit.normalize_plans import plan_normalize
from reccli.meaning.normalize import Level
from reccli.output import file_changes, options
from reccli.output.run import running
from reccli.project.workspace import Workspace

EXAMPLES = ("reccli normalize", "reccli normalize --check tests", "reccli normalize --all --tool-ids tests")


def command(
    paths: options.Paths = None,
    everything: Annotated[
        bool, Option("--all", help="Also fingerprints, padding, timings and volatile headers.")
    ] = False,
    tool_ids: Annotated[
        bool, Option("--tool-ids", help="Renumber tool-call ids, in the requests that repeat them too.")
    ] = False,
    force: Annotated[bool, Option("--force", help="Also where the project's code quotes an id or a time.")] = False,
    check: options.Check = False,
    dry_run: options.DryRun = False,
    hook: options.Hook = False,
    full: options.Full = False,
    as_json: options.AsJson = False,
) -> None:
    """Make ids and times stable, so that a re-recording changes only what matters."""
    with running(full=full) as run:
        workspace = Workspace(paths, run, lenient=hook)
        groups = plan_normalize(workspace, Level(everything, tool_ids, only_check=check), force=force, hook=hook)
        file_changes.apply_and_report(
            run, workspace, groups, dry_run=dry_run, check=check, hook=hook and not full, as_json=as_json
        )
