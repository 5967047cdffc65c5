"""The `trace` command, which runs tests and notes what they read and send."""

import shlex
from typing import Annotated

from typer import Argument, Option

from reccli.evidence import traced_commands
from reccli.output.run import running
from reccli.plurals import counted
from reccli.project.workspace import Workspace
from reccli.secrets.scrubber import make_scrubber

EXAMPLES = ("reccli trace -o trace.json -- pytest -n auto", "reccli prune --trace trace.json")
CONTEXT = {"allow_interspersed_args": False}


def command(
    words: Annotated[list[str], Argument(metavar="COMMAND", help="The test command, after --.", show_default=False)],
    output: Annotated[
        str, Option("--output", "-o", metavar="FILE", help="Where to write the trace.", show_default=False)
    ],
) -> None:
    """Run tests, and note what they read and send. The exit status is the command's, or 1 if it hid a failure."""
    with running() as run:
        workspace = Workspace(None, run)
        clean = make_scrubber(workspace.settings.for_current_folder()).clean_sent
        trace = traced_commands.trace_command(workspace, clean, words, output)
        run.status = trace.status
        if trace.has_failed and not trace.status:
            run.warn_of_findings(["the tests failed, although the command exited with 0"])
        passed, total = trace.count_tests()
        tests = f", {passed:,} of {counted(total, 'test')} passed" if total else ""
        run.note(f"wrote {output}: {counted(len(trace.read), 'recording')} opened{tests}")
        if trace.requests:
            unlike = counted(len(trace.requests), "request is", "requests are")
            run.note(f"{unlike} not as recorded; see `{shlex.join(['reccli', 'why', '--trace', output])}`")
        for recorder in trace.unfollowed:
            run.warn(f"{output}: this version of {recorder} could not be followed, so its requests may be missing")
        for flaw in trace.flaws:
            run.warn(f"{output}: {flaw}, so this trace proves nothing unused")
        for caveat in trace.list_caveats():
            run.warn(f"{output}: {caveat}")
