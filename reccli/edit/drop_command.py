"""The `drop` command, which removes exchanges from a file."""

from typing import Annotated

from typer import Argument, Option

from reccli.edit.edit_plans import plan_drop
from reccli.output import file_changes, options
from reccli.output.run import running
from reccli.project.workspace import Workspace

EXAMPLES = ("reccli drop cassette.yaml --exchange 2", "reccli drop cassette.yaml -e 0 -e 3 --dry-run")


def command(
    file: Annotated[str, Argument(metavar="FILE", help="A file with several exchanges.", show_default=False)],
    exchange: Annotated[
        list[int], Option("--exchange", "-e", metavar="N", help="Counting from 0. Repeatable.", show_default=False)
    ],
    dry_run: options.DryRun = False,
    as_json: options.AsJson = False,
) -> None:
    """Remove exchanges from a file."""
    with running() as run:
        workspace = Workspace([file], run)
        planned = plan_drop(workspace, file, exchange)
        file_changes.apply_and_report(run, workspace, [planned], dry_run=dry_run, as_json=as_json)
