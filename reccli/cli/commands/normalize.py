from functools import partial
from typing import Annotated

from typer import Option

from reccli.cli import editing, options
from reccli.cli.run import running
from reccli.errors import ReadOnly
from reccli.ops.edit import normalize
from reccli.ops.edit.normalize import Level

EXAMPLES = ("reccli normalize", "reccli normalize --check tests", "reccli normalize --all --tool-ids tests")


def command(
    paths: options.Paths = None,
    everything: Annotated[
        bool, Option("--all", help="Also fingerprints, padding, timings and volatile headers.")
    ] = False,
    tool_ids: Annotated[
        bool, Option("--tool-ids", help="Renumber tool-call ids, in the requests that repeat them too.")
    ] = False,
    check: options.Check = False,
    dry_run: options.DryRun = False,
    hook: options.Hook = False,
    as_json: options.AsJson = False,
) -> None:
    """Make ids and times stable, so that a re-recording changes only what matters."""
    level = Level(everything, tool_ids)
    with running() as run:
        if level.is_default:
            groups = run.each(paths, partial(normalize.alone, level), lenient=hook, excused=(ReadOnly,))
        else:
            groups = run.each_conversation(paths, partial(normalize.together, level), lenient=hook, excused=(ReadOnly,))
        editing.carry_out(run, groups, dry_run=dry_run, check=check, quiet=hook, as_json=as_json)
