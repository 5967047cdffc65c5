"""The `mv` command, which carries recordings over to a renamed test."""

from typing import Annotated

from typer import Argument, Option

from reccli.edit.rename_plans import plan_copy, plan_move
from reccli.errors import ReccliError
from reccli.model.node_ids import Move
from reccli.output import file_changes, options
from reccli.output.run import running
from reccli.project.workspace import Workspace

EXAMPLES = (
    "reccli mv tests/test_a.py::test_old tests/test_a.py::test_new",
    "reccli mv tests/test_a.py tests/chat/test_b.py --dry-run",
    "reccli mv --copy tests/test_a.py::test_reply tests/test_a.py::test_cut_off",
)


def command(
    old: Annotated[
        str, Argument(metavar="OLD_TEST", help="The pytest id of a test, class or module.", show_default=False)
    ],
    new: Annotated[str, Argument(metavar="NEW_TEST", help="Its new id.", show_default=False)],
    paths: options.Paths = None,
    copy: Annotated[bool, Option("--copy", help="Give a new test a copy, and leave the old test its own.")] = False,
    trace: options.Traces = None,
    force: Annotated[bool, Option("--force", help="Move what can be moved, and only warn of the rest.")] = False,
    dry_run: options.DryRun = False,
    as_json: options.AsJson = False,
) -> None:
    """Carry recordings over to a renamed test, without recording again."""
    renaming = Move.between(old, new)
    with running() as run:
        workspace = Workspace(paths, run)
        plan, verb, done = (plan_copy, "copy", "copied") if copy else (plan_move, "move", "moved")
        planned = plan(workspace, renaming, trace or (), force=force)
        for refusal in planned.refusals:
            run.fail(refusal)
        if planned.refusals:
            raise ReccliError(
                f"nothing was {done}", f"Mend these first, or pass --force to {verb} the rest regardless."
            )
        if run.status:
            raise ReccliError(f"nothing was {done}", f"A test's recordings are {done} together or not at all.")
        for warning in planned.warnings:
            run.warn(warning)
        if not planned.changes:
            run.note(f"no recording belongs to {old}; `reccli ls --json` shows the test ids")
            run.found()
            return
        if not file_changes.apply_and_report(run, workspace, [planned.changes], dry_run=dry_run, as_json=as_json):
            run.note(f"the {verb} was not made")
