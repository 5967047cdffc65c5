"""The `rerun` command, which asks another model the recorded questions."""

import shlex
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Annotated

from typer import Option

from reccli.errors import ReccliError
from reccli.live import servers
from reccli.model.origin import BodyEdit, Setup
from reccli.output import options
from reccli.output.run import Run, running
from reccli.plurals import counted
from reccli.project.workspace import Workspace
from reccli.rerun import body_edits, results, view
from reccli.rerun.batch import Batch, read_key
from reccli.rerun.progress import Row, Status
from reccli.rerun.sender import SendOptions

EXAMPLES = (
    "reccli rerun tests --url http://127.0.0.1:8080 --output q4 --dry-run",
    "reccli rerun tests --url $URL --model small --key-env KEY -o small --limit 50",
    "reccli rerun tests --url $URL -o new --unset temperature --set max_tokens 900",
    "reccli rerun f16 --url http://127.0.0.1:8080 --output q4 --follow",
)


def command(
    paths: options.FilesToEdit,
    url: Annotated[
        str, Option("--url", metavar="URL", help="The server's base, with or without /v1.", show_default=False)
    ],
    output: Annotated[
        str, Option("--output", "-o", metavar="FOLDER", help="Where the results go.", show_default=False)
    ],
    model: Annotated[
        str | None, Option("--model", metavar="NAME", help="The model to ask. Default: each request's own.")
    ] = None,
    key_env: Annotated[
        str | None, Option("--key-env", metavar="NAME", help="The variable that holds the key. Default: no key.")
    ] = None,
    limit: Annotated[int | None, Option("--limit", metavar="N", min=1, help="Only a sample of N requests.")] = None,
    logprobs: Annotated[
        int | None, Option("--logprobs", metavar="N", min=0, help="Ask for logprobs, with N alternatives a token.")
    ] = None,
    follow: Annotated[
        bool, Option("--follow", help="Have llama-server score the recorded reply, token by token.")
    ] = False,
    to_set: Annotated[
        list[tuple[str, str]] | None,
        Option("--set", metavar="JSONPATH VALUE", help="Set a field of each body, or add it. Repeatable."),
    ] = None,
    to_unset: Annotated[
        list[str] | None, Option("--unset", metavar="JSONPATH", help="Remove a field from each body. Repeatable.")
    ] = None,
    jobs: Annotated[int, Option("--jobs", "-j", metavar="N", min=1, max=256, help="Requests at a time.")] = 4,
    timeout: Annotated[
        float, Option("--timeout", metavar="SECONDS", min=0.01, max=86_400, help="How long one reply may take.")
    ] = 300,
    retries: Annotated[
        int, Option("--retries", metavar="N", min=0, help="Further tries after a time-out, a 429 or the like.")
    ] = 3,
    dry_run: Annotated[
        bool, Option("--dry-run", "-n", help="Count the requests and their recorded tokens, and send nothing.")
    ] = False,
    full: options.Full = False,
    as_json: options.AsJson = False,
    color: options.Color = "auto",
) -> None:
    """Send the recorded model calls to a server, and store its answers for `diff`."""
    edits = body_edits.read_options(to_set or (), to_unset or ())
    setup = Setup(servers.read_server(url), model or None, logprobs, follow, edits)
    key = "" if dry_run else read_key(key_env)
    with running(color, full=full) as run, ExitStack() as until_done:
        batch = Batch(Workspace(paths, run), setup, output, limit, None if dry_run else until_done)
        _check_edits_apply(run, edits, batch.list_rows())
        stopped_by = None
        if batch.to_send and not dry_run:
            run.note(f"sending {counted(len(batch.to_send), 'request')} to {results.describe(setup)}")
        if not dry_run:
            stopped_by = batch.send(SendOptions(key, jobs, timeout, retries))
        rows = batch.list_rows()
        if not rows and not run.status:
            raise ReccliError("there are no recordings to send")
        _report(run, rows, setup, full=full, as_json=as_json)
        if stopped_by:
            run.fail(ReccliError(f"stopped early: {stopped_by.cause}", stopped_by.hint))
        elif any(row.answer for row in rows) and len(paths) == 1 and not dry_run:
            run.note(f"to compare:\n  {shlex.join(['reccli', 'diff', '--summary', *paths, output])}")


def _check_edits_apply(run: Run, edits: Sequence[BodyEdit], rows: Sequence[Row]) -> None:
    """Refuse a `--set` that would change no request, before any money is spent."""
    questions = [row.call.question for row in rows if row.call.question]
    for edit in edits:
        if not questions or any(edit in question.edits for question in questions):
            continue
        if edit.checksum is not None:
            raise ReccliError(f"no request has a place for --set {edit.path}", "The path starts at the body.")
        run.warn(f"no request has {edit.path} to unset")


def _report(run: Run, rows: Sequence[Row], setup: Setup, *, full: bool, as_json: bool) -> None:
    if as_json:
        run.write_json(map(view.as_json, rows))
    elif rows:
        view.requests(run.screen(), rows)
        view.summary(run.screen(), rows, full=full)
    for warning in view.warnings(rows, setup):
        run.warn(warning)
    model_calls = [row.status for row in rows if row.call.is_model_call]
    if Status.MISSING in model_calls or set(model_calls) == {Status.PASSED_OVER}:
        run.found()
