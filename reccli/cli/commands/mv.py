from functools import partial
from typing import Annotated

from typer import Argument

from reccli.cli import editing, options
from reccli.cli.run import running
from reccli.errors import ReccliError
from reccli.ops.edit import move

EXAMPLES = (
    "reccli mv tests/test_a.py::test_old tests/test_a.py::test_new",
    "reccli mv tests/test_a.py tests/chat/test_b.py --dry-run",
)


def command(
    old: Annotated[
        str, Argument(metavar="OLD_TEST", help="The pytest id of a test, class or module.", show_default=False)
    ],
    new: Annotated[str, Argument(metavar="NEW_TEST", help="Its new id.", show_default=False)],
    paths: options.Paths = None,
    dry_run: options.DryRun = False,
    as_json: options.AsJson = False,
) -> None:
    """Carry recordings over to a renamed test, without recording again."""
    renaming = move.Move.between(old, new)
    with running() as run:
        changes = [change for found in run.each(paths, partial(move.carry, renaming)) for change in found]
        if run.status:
            raise ReccliError("nothing was moved", "A test's recordings move together or not at all.")
        if not changes:
            run.note(f"no recording belongs to {old}; `reccli ls --json` shows the test ids")
            run.found()
            return
        editing.carry_out(run, [changes], dry_run=dry_run, as_json=as_json)
        if run.status:
            run.note("the move was not made")
