"""Applies a plan through the workspace and prints each change, for every command that writes files."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from reccli.model.changes import Create, Delete, FileChange, Rename, Replace, destination
from reccli.output.run import Run
from reccli.output.words import one_line
from reccli.plurals import counted
from reccli.project.workspace import Workspace
from reccli.rewrite.planning import CheckedPlan

_VERBS = {
    Create: ("would copy", "copied"),
    Replace: ("would change", "changed"),
    Rename: ("would rename", "renamed"),
    Delete: ("would delete", "deleted"),
}
_MOST_IN_A_HOOK = 10


def apply_and_report(
    run: Run,
    workspace: Workspace,
    groups: Iterable[Sequence[FileChange]],
    *,
    dry_run: bool,
    check: bool = False,
    hook: bool = False,
    as_json: bool = False,
) -> list[FileChange]:
    """Apply a plan, and return the changes that were made or would be. A `hook` prints only the first few."""
    pretend = dry_run or check
    printed = count()

    def report(change: FileChange) -> None:
        if as_json or not hook or next(printed) < _MOST_IN_A_HOOK:
            report_change(run, change, pretend=pretend, as_json=as_json)

    try:
        done = workspace.apply(groups, dry_run=pretend, on_change=report)
    except KeyboardInterrupt:
        run.note("every file is whole: either as it was, or fully changed")
        raise
    if done and check:
        run.found()
    if len(done) > 1:
        run.note(f"{counted(len(done), 'file')} {_verb(Replace, pretend=pretend)}")
    elif not (done or hook or run.status):
        run.note("nothing to change")
    return done


def apply_checked_plans(
    run: Run, workspace: Workspace, plans: Iterable[CheckedPlan], advice: str, **options: bool
) -> list[FileChange]:
    """Apply the plans of an edit that has searched its own result. Whatever it found left over is a finding."""
    leftovers: list[str] = []

    def groups() -> Iterator[list[FileChange]]:
        for planned in plans:
            leftovers.extend(planned.leftovers)
            if planned.leftovers:
                run.found()
            yield planned.changes

    done = apply_and_report(run, workspace, groups(), **options)
    for message in leftovers:
        run.warn(message)
    if leftovers:
        run.note(advice)
    return done


def _verb(kind: type, *, pretend: bool) -> str:
    planned, done = _VERBS[kind]
    if pretend:
        return planned
    return done


def report_change(run: Run, change: FileChange, *, pretend: bool, as_json: bool) -> None:
    new_path = destination(change)
    if as_json:
        run.write_json([{"file": change.path, "new_file": new_path, "written": not pretend, "notes": change.notes}])
        return
    line = f"{_verb(type(change), pretend=pretend)} {change.path}"
    if new_path and os.path.dirname(new_path) == os.path.dirname(change.path):
        line += f" → {os.path.basename(new_path)}"
    elif new_path:
        line += f" → {new_path}"
    if change.notes:
        line += f": {'; '.join(change.notes)}"
    run.print(one_line(line))
