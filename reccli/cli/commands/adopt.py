"""The `adopt` command, which stores the requests that tests now send in their nearest recordings."""

from typing import Annotated

from typer import Option

from reccli.cli import editing, options
from reccli.cli.run import running
from reccli.errors import ReccliError
from reccli.ops.requests import adopt
from reccli.render import why as view
from reccli.workspace import Workspace, misses

EXAMPLES = (
    "reccli adopt --trace trace.json",
    "reccli adopt --trace trace.json --cause 'service_tier added' --dry-run",
    "reccli adopt --trace trace.json --prompts --test test_weather",
)


def command(
    paths: options.Paths = None,
    trace: options.Traces = None,
    prompts: Annotated[bool, Option("--prompts", help="Also keep a reply under changed messages.")] = False,
    test: Annotated[str, Option("--test", metavar="TEXT", help="Only tests whose id has this in it.")] = "",
    cause: Annotated[str, Option("--cause", metavar="TEXT", help="Only this cause, as `why` words it.")] = "",
    dry_run: options.DryRun = False,
    as_json: options.AsJson = False,
) -> None:
    """Store the requests that tests now send in their nearest recordings, and keep the replies."""
    if not trace:
        raise ReccliError("there is no trace", "Make one with `reccli trace -o FILE -- pytest`, and give --trace FILE.")
    with running() as run:
        workspace = Workspace(paths, run)
        runs = workspace.read_traces(trace)
        run.warn_of_findings(runs.blind_spots)
        explained = misses.explain_traces(workspace, runs)
        planned = adopt.plan(adopt.select(explained, test, cause), explained, runs, prompts=prompts)
        editing.apply_and_report(run, workspace, planned.groups, dry_run=dry_run, as_json=as_json)
        for line in view.left(planned.left):
            run.note(line)
            run.found()
