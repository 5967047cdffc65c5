"""The `why` command, which explains the requests that no recording holds."""

from typing import Annotated

from typer import Option

from reccli.cli import options
from reccli.cli.run import running
from reccli.errors import ReccliError
from reccli.render import why as view
from reccli.workspace import Workspace, misses

EXAMPLES = (
    "reccli trace -o trace.json -- pytest; reccli why --trace trace.json",
    "reccli why --request body.json tests",
)


def command(
    paths: options.Paths = None,
    trace: options.Traces = None,
    request: Annotated[
        str | None, Option("--request", metavar="FILE", help="One request's body or capture, instead of a trace.")
    ] = None,
    full: options.Full = False,
    as_json: options.AsJson = False,
    color: options.Color = "auto",
) -> None:
    """Explain the requests that no recording holds, each beside the nearest one."""
    options.at_most_one(trace=trace, request=request)
    if not (trace or request):
        raise ReccliError("there is nothing to explain", "Give --trace FILE from `reccli trace`, or --request FILE.")
    with running(color) as run:
        workspace = Workspace(paths, run)
        if request:
            explained = misses.explain_request(workspace, request)
        else:
            runs = workspace.read_traces(trace)
            run.warn_of_findings(runs.blind_spots)
            explained = misses.explain_traces(workspace, runs)
        if as_json:
            run.write_json(map(view.as_json, explained))
        else:
            view.report(run.screen(), explained, trace or [], full=full)
        if explained:
            run.found()
        elif not run.status:
            run.note("every request is recorded")
