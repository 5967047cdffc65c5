"""The `replace` command, which replaces text in prompts, replies and tool calls."""

from functools import partial
from typing import Annotated

from typer import Argument

from reccli.errors import ReadOnly, ReccliError
from reccli.output import file_changes, options
from reccli.output.run import running
from reccli.project.workspace import Workspace
from reccli.rewrite import replace

EXAMPLES = (
    "reccli replace 'Get the wether' 'Get the weather' tests",
    "reccli replace get_weather fetch_weather --dry-run",
)
_ADVICE = "what is left could be the API's own, or cannot be changed safely; `reccli set` changes a value"


def command(
    old: Annotated[str, Argument(metavar="OLD", help="The exact text to find.", show_default=False)],
    new: Annotated[str, Argument(metavar="NEW", help="What to put in its place.", show_default=False)],
    paths: options.Paths = None,
    dry_run: options.DryRun = False,
    as_json: options.AsJson = False,
) -> None:
    """Replace text in prompts, replies and tool calls, across chunks and turns."""
    if not old:
        raise ReccliError("the text to find is empty")
    work = partial(replace.in_conversation, replace.Substitution(old, new))
    with running() as run:
        workspace = Workspace(paths, run)
        plans = workspace.each_conversation(work, excused=(ReadOnly,))
        if not file_changes.apply_checked_plans(run, workspace, plans, _ADVICE, dry_run=dry_run, as_json=as_json):
            run.found()
