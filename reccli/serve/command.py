"""The `serve` command, which answers HTTP requests from recordings."""

import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated

from typer import Option

from reccli.errors import ReccliError
from reccli.output import options
from reccli.output.run import Run, running
from reccli.project.workspace import Workspace
from reccli.serve import providers, view
from reccli.serve.listener import LOOPBACK
from reccli.serve.options import RecordingOptions, ServerOptions
from reccli.serve.outcomes import RequestResult
from reccli.serve.request_log import RequestLog
from reccli.serve.server import RunningServer, Server
from reccli.serve.upstreams import read_options

EXAMPLES = (
    "reccli serve tests/cassettes --port 8400",
    "reccli serve tapes --run 'npm test'",
    "reccli serve tapes --upstream https://api.openai.com --run 'npm test'",
    "reccli adopt --run \"reccli serve tapes --run 'npm test'\"",
)


def command(
    paths: options.Paths = None,
    test_command: Annotated[
        str | None,
        Option("--run", metavar="COMMAND", help="Run a shell command against the server, then stop. A miss fails it."),
    ] = None,
    upstream: Annotated[
        list[str] | None,
        Option("--upstream", metavar="[NAME=]URL", help="Forward and record misses. NAME is an API, or for /to/NAME."),
    ] = None,
    rerecord: Annotated[
        bool, Option("--rerecord", help="With --upstream, record each cassette that is asked for afresh.")
    ] = False,
    strict: Annotated[
        bool, Option("--strict", help="Fail unless each exchange of those cassettes is played exactly once.")
    ] = False,
    no_baseline: options.NoBaseline = False,
    port: Annotated[
        int, Option("--port", metavar="N", min=0, max=65535, help="Default: any free port.", show_default=False)
    ] = 0,
    host: Annotated[
        str | None, Option("--host", metavar="ADDRESS", help="Where to listen. Default: this machine only.")
    ] = None,
    pace: Annotated[
        float,
        Option(
            "--pace",
            metavar="SECONDS",
            min=0,
            max=3600,
            help="Wait this long between a stream's chunks.",
            show_default=False,
        ),
    ] = 0,
    allow_host: Annotated[
        list[str] | None, Option("--allow-host", metavar="NAME", help="Answer to this host name too. Repeatable.")
    ] = None,
    allow_origin: Annotated[
        list[str] | None, Option("--allow-origin", metavar="URL", help="Let this site's pages call it. Repeatable.")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", "-n", help="Say what would be served and forwarded, and stop.")
    ] = False,
    full: options.Full = False,
    as_json: options.AsJson = False,
    color: options.Color = "auto",
) -> None:
    """Answer HTTP requests from recordings, for clients in any language."""
    if upstream and (host or allow_host):
        cause = f"{'--host' if host else '--allow-host'} and --upstream cannot be combined"
        raise ReccliError(cause, "Other machines could then write cassettes, and reach the upstream.")
    options.only_with("--upstream", bool(upstream), rerecord=rerecord)
    upstreams = read_options(upstream or ())
    names = {name.lower() for name in [host or LOOPBACK, *(allow_host or ())]}
    server_options = ServerOptions(names, {origin.rstrip("/") for origin in allow_origin or ()}, pace)
    with running(color, full=full) as run:
        serving = Server(Workspace(paths, run), RecordingOptions(upstreams, rerecord, not no_baseline))
        if dry_run:
            serving.load()
            _announce(run, serving, upstreams, full=full, verb="would serve")
            return
        log = RequestLog(run, as_json=as_json)
        try:
            with serving.listening(host or LOOPBACK, port, server_options, log) as server:
                if test_command is None:
                    _print_address(run, server.address, as_json=as_json)
                _announce(run, serving, upstreams, full=full)
                log.start()
                if test_command is None:
                    _wait_for_a_signal()
                else:
                    run.status = server.run(test_command, on_standard_error=as_json)
        finally:
            log.finish()
        _sum_up(run, server, has_a_command=test_command is not None, strict=strict)


def _print_address(run: Run, address: str, *, as_json: bool) -> None:
    if as_json:
        run.write_json([{"address": address}])
    else:
        run.print(address)


def _announce(run: Run, serving: Server, upstreams: Mapping[str, str], *, full: bool, verb: str = "serving") -> None:
    files = list(serving.library.catalog.files.values())
    run.note(f"{verb} {view.describe_offer(files)}" if files else "nothing is recorded yet")
    for api, url in upstreams.items():
        assert serving.library.folder
        which = f"of {api}" if api in providers.BY_NAME else f"under /to/{api}"
        run.note(f"misses {which} go to {url}, and are recorded in {serving.library.folder.path}")
    for warning in view.describe_obstacles(files, full=full):
        run.warn(warning)
    run.warn_of_many([f"cannot serve {error}" for error in serving.library.damaged])


def _wait_for_a_signal() -> None:
    with suppress(KeyboardInterrupt):  # which is how a server is meant to stop
        while True:
            time.sleep(3600)


def _sum_up(run: Run, server: RunningServer, *, has_a_command: bool, strict: bool) -> None:
    handler, tally = server.handler, server.handler.tally
    has_passed = not run.status
    if has_a_command and tally.counts.total() == tally.counts[RequestResult.PROBE]:
        run.warn("no request arrived; a client that is given its own base URL passes the server by")
        return
    run.note(view.sum_up(tally))
    problems = list(handler.save_drafts(has_passed=has_passed))
    if strict:
        problems += view.describe_not_played_once(tally.list_not_played_once(handler.catalog))
    if has_passed and (has_a_command or strict) and handler.has_failures():
        problems.append(f"{'the command passed, but ' if has_a_command else ''}not every request has a recording")
    for problem in problems:
        run.note(problem, "error")
    if problems and has_passed:
        run.found()
