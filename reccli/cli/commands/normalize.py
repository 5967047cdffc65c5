from collections.abc import Callable, Iterator
from functools import partial
from typing import Annotated

from typer import Option

from reccli.cli import editing, options, policies
from reccli.cli.run import running
from reccli.errors import ReadOnly
from reccli.evidence.project import Project
from reccli.evidence.quoted_values import QuotedValues
from reccli.model.changes import FileChange
from reccli.ops.edit import normalize
from reccli.ops.edit.normalize import Level
from reccli.recording.conversations import Conversation

EXAMPLES = ("reccli normalize", "reccli normalize --check tests", "reccli normalize --all --tool-ids tests")


def command(
    paths: options.Paths = None,
    everything: Annotated[
        bool, Option("--all", help="Also fingerprints, padding, timings and volatile headers.")
    ] = False,
    tool_ids: Annotated[
        bool, Option("--tool-ids", help="Renumber tool-call ids, in the requests that repeat them too.")
    ] = False,
    force: Annotated[bool, Option("--force", help="Also where the project's code quotes an id or a time.")] = False,
    check: options.Check = False,
    dry_run: options.DryRun = False,
    hook: options.Hook = False,
    full: options.Full = False,
    as_json: options.AsJson = False,
) -> None:
    """Make ids and times stable, so that a re-recording changes only what matters."""
    level = Level(everything, tool_ids)
    work: Callable[[Conversation], normalize.Outcome] = partial(normalize.together, level)
    if hook:
        work = partial(normalize.as_hook, level, policies.hook_normalizes)
    with running() as run:
        outcomes = run.each_conversation(paths, work, lenient=hook, excused=(ReadOnly,), apart=level.is_default)
        quoted = QuotedValues(Project.of(paths))

        def groups() -> Iterator[list[FileChange]]:
            left: list[str] = []
            for outcome in outcomes:
                changes, reason = (outcome.changes, None) if force else outcome.guarded(quoted.find)
                left += filter(None, [reason])
                yield changes
            run.warn_of_many(left, full=full)

        editing.carry_out(run, groups(), dry_run=dry_run, check=check, hook=hook and not full, as_json=as_json)
