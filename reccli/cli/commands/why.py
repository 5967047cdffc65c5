from functools import partial
from typing import Annotated

from typer import Option

from reccli.cli import explaining, options
from reccli.cli.run import Run, running
from reccli.errors import ReccliError
from reccli.evidence import single_request
from reccli.files import load
from reccli.ops.requests import why
from reccli.render import why as view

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
        if request:
            explained = _of_one(run, request, paths)
        else:
            _, explained = explaining.explained(run, trace or [], paths)
        if as_json:
            run.write_json(map(view.as_json, explained))
        else:
            view.report(run.screen(), explained, trace or [], full=full)
        if explained:
            run.found()
        elif not run.status:
            run.note("every request is recorded")


def _of_one(run: Run, file: str, paths: list[str] | None) -> list[why.Explanation]:
    sent = single_request.read(file)
    distances = list(run.each(paths, partial(why.distance_of_file, sent, file)))
    return why.explain_among(sent, map(load.load, why.nearest_files(distances)))
