import os
import shlex
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from reccli.cli import policies
from reccli.cli.run import running
from reccli.errors import about
from reccli.evidence import traces, tracing, watch
from reccli.evidence.project import Project
from reccli.files import outputs, settings
from reccli.ops.requests import scrub
from reccli.plurals import counted

EXAMPLES = ("reccli trace -o trace.json -- pytest -n auto", "reccli prune --trace trace.json")
CONTEXT = {"allow_interspersed_args": False}


def command(
    words: Annotated[list[str], Argument(metavar="COMMAND", help="The test command, after --.", show_default=False)],
    output: Annotated[
        str, Option("--output", "-o", metavar="FILE", help="Where to write the trace.", show_default=False)
    ],
) -> None:
    """Run tests, and note what they read and send. The exit status is the command's."""
    outputs.claim(output, traces.FORMAT, "a trace")
    with running() as run:
        trace, run.status = tracing.record(words, Project.of())
        policy = policies.of_settings(settings.load())
        trace = replace(trace, requests=[scrub.scrubbed(sent, policy, os.environ) for sent in trace.requests])
        with about(output):
            Path(output).write_bytes(traces.dump(trace))
        endings: Counter[str] = Counter()
        for module in trace.modules.values():
            endings.update(module.tests.values())
        passed = f"{endings[watch.PASSED]:,} of {counted(endings.total(), 'test')} passed"
        run.note(f"wrote {output}: {counted(len(trace.opened), 'recording')} opened, {passed}")
        if trace.requests:
            unlike = counted(len(trace.requests), "request is", "requests are")
            run.note(f"{unlike} not as recorded; see `{shlex.join(['reccli', 'why', '--trace', output])}`")
        for recorder in trace.unfollowed:
            run.warn(output, f"this version of {recorder} could not be followed, so its requests may be missing")
        for flaw in trace.flaws:
            run.warn(output, f"{flaw}, so this trace proves nothing unused")
