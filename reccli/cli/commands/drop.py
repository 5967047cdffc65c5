from typing import Annotated

from typer import Argument, Option

from reccli.cli import editing, options
from reccli.cli.run import running
from reccli.ops.edit import drop
from reccli.workspace import Workspace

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
        change = drop.drop(workspace.load(file), exchange)
        editing.apply_and_report(run, workspace, [[change]], dry_run=dry_run, as_json=as_json)
