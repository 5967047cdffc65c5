from typing import Annotated

from typer import Option

from reccli.cli import editing, options
from reccli.cli.run import running
from reccli.evidence import traces
from reccli.evidence.project import Project
from reccli.ops.edit import rekey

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
        runs = traces.Runs(trace or (), Project.of(paths))
        misnamed = list(filter(None, run.each(paths, rekey.misnamed)))
        renames, refusals = rekey.plan(misnamed, runs.is_live, force=force)
        for refusal in refusals:
            run.fail(refusal)
        editing.carry_out(run, [[rename] for rename in renames], dry_run=dry_run, check=check, as_json=as_json)
