from collections.abc import Iterable, Iterator
from functools import partial
from typing import Annotated

from typer import Option

from reccli.cli import editing, options
from reccli.cli.run import Run, running
from reccli.model.changes import FileChange
from reccli.ops.edit import redact

EXAMPLES = ("reccli redact", "reccli redact --pattern 'my-team\\.openai\\.azure\\.com' tests", "reccli redact --check")


def command(
    paths: options.Paths = None,
    pattern: Annotated[
        list[str] | None, Option("--pattern", "-p", metavar="REGEX", help="Also remove what this matches. Repeatable.")
    ] = None,
    check: options.Check = False,
    dry_run: options.DryRun = False,
    hook: options.Hook = False,
    as_json: options.AsJson = False,
) -> None:
    """Remove credentials and private values."""
    work = partial(redact.redact, options.patterns(pattern))
    with running() as run:
        groups = _changes(run, run.each(paths, work, lenient=hook))
        editing.carry_out(run, groups, dry_run=dry_run, check=check, quiet=hook, as_json=as_json)


def _changes(run: Run, outcomes: Iterable[redact.Outcome]) -> Iterator[list[FileChange]]:
    for changes, stuck in outcomes:
        if stuck:
            run.fail(stuck)
        yield changes
