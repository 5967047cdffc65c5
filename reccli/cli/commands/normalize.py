from collections.abc import Iterator
from functools import partial
from typing import Annotated

from typer import Option

from reccli.cli import editing, options
from reccli.cli.run import Run, running
from reccli.errors import ReadOnly, ReccliError
from reccli.files.save import Change
from reccli.ops.edit import families, normalize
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
        if any(level):
            groups = _by_family(run, paths, level, lenient=hook)
        else:
            groups = run.each(paths, partial(normalize.alone, level), lenient=hook, excused=(ReadOnly,))
        editing.carry_out(run, groups, dry_run=dry_run, check=check, quiet=hook, as_json=as_json)


def _by_family(run: Run, paths: list[str] | None, level: Level, *, lenient: bool) -> Iterator[list[Change]]:
    members = []
    for found in run.each(paths, partial(families.sort_out, level), lenient=lenient, excused=(ReadOnly,)):
        if isinstance(found, families.Member):
            members.append(found)
        else:
            yield found
    groups = families.gather(members)
    for family in run.track(groups, len(groups)):
        try:
            yield families.normalized(family, level)
        except ReccliError as error:
            run.fail(error)
