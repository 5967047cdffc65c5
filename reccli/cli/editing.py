"""What the commands that write share: plan everything, then report or save each change."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence

from reccli.cli.run import Run, running
from reccli.errors import ReccliError
from reccli.files import save
from reccli.files.plan import Plan, SpoolFull
from reccli.files.save import Change
from reccli.ops import jsonpath
from reccli.ops.edit.values import Outcome
from reccli.plurals import counted
from reccli.recording.reading import Recording
from reccli.render.words import one_line


def carry_out(
    run: Run,
    groups: Iterable[Sequence[Change]],
    *,
    dry_run: bool,
    check: bool = False,
    quiet: bool = False,
    as_json: bool = False,
) -> None:
    """Each group is made whole or not at all; a refused one does not stop the others."""
    plan, done = Plan(), 0
    for planned in groups:
        try:
            plan.add(planned)
        except SpoolFull:
            raise
        except ReccliError as error:
            run.fail(error)
    pretend = dry_run or check
    for group in plan:
        try:
            if isinstance(group, ReccliError):
                raise group
            if not pretend:
                save.commit(group)
        except ReccliError as error:
            run.fail(error)
            continue
        except KeyboardInterrupt:
            run.note("every file is whole: either as it was, or fully changed")
            raise
        done += len(group)
        for change in group:
            _report(run, change, pretend=pretend, as_json=as_json)
    if done and check:
        run.found()
    if done > 1 or not (done or quiet or run.status):
        run.note(f"{counted(done, 'file')} {'would change' if pretend else 'changed'}" if done else "nothing to change")


def by_jsonpath(
    expression: str,
    paths: list[str],
    work: Callable[[Recording], Outcome],
    *,
    dry_run: bool,
    as_json: bool,
    hint: str = "",
) -> None:
    """Run `set` or `unset`."""
    jsonpath.parse(expression)
    with running() as run:

        def groups() -> Iterator[list[Change]]:
            matches = 0
            for outcome in run.each(paths, work):
                matches += outcome.matches
                yield outcome.changes
            if not matches and not run.status:
                run.note(f"nothing matches {expression}{hint}")
                run.found()

        carry_out(run, groups(), dry_run=dry_run, as_json=as_json)


def _report(run: Run, change: Change, *, pretend: bool, as_json: bool) -> None:
    if as_json:
        run.write_json(
            [{"file": change.path, "new_file": change.new_path, "written": not pretend, "notes": change.notes}]
        )
        return
    verbs = ("copy", "copied") if change.copy else ("rename", "renamed") if change.new_path else ("change", "changed")
    line = f"{'would ' + verbs[0] if pretend else verbs[1]} {change.path}"
    if change.new_path:
        same_folder = os.path.dirname(change.new_path) == os.path.dirname(change.path)
        line += f" → {os.path.basename(change.new_path) if same_folder else change.new_path}"
    run.print(one_line(line + (f": {'; '.join(change.notes)}" if change.notes else "")))
