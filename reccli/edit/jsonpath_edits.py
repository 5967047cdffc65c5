"""Runs `set` and `unset`, and reports their changes."""

from collections.abc import Callable, Iterator

from reccli.edit.set_unset import JsonPathPlan
from reccli.model.changes import FileChange
from reccli.output.file_changes import apply_and_report
from reccli.output.run import running
from reccli.project.workspace import Workspace
from reccli.recording.reading import Recording
from reccli.wire import jsonpath


def by_jsonpath(
    expression: str,
    paths: list[str],
    work: Callable[[Recording], JsonPathPlan],
    *,
    dry_run: bool,
    as_json: bool,
    hint: str = "",
) -> None:
    """Run `set` or `unset`."""
    jsonpath.parse(expression)
    with running() as run:
        workspace = Workspace(paths, run)

        def groups() -> Iterator[list[FileChange]]:
            matches = 0
            for planned in workspace.each(work):
                matches += planned.matches
                yield planned.changes
            if not matches and not run.status:
                run.note(f"nothing matches {expression}{hint}")
                run.found()

        apply_and_report(run, workspace, groups(), dry_run=dry_run, as_json=as_json)
