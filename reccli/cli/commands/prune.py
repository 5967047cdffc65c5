import os
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Option

from reccli.cli import options
from reccli.cli.run import Run, running
from reccli.errors import Damaged, ReccliError
from reccli.files import delete as deletion
from reccli.files import settings
from reccli.ops import prune
from reccli.ops.prune import Evidence, Verdict
from reccli.render import prune as view
from reccli.usage import collection, owners, project, traces

EXAMPLES = (
    "reccli prune",
    "reccli prune --collect 'pytest tests --model a' --collect 'pytest tests --model b'",
    "reccli prune --trace unit.json --trace server.json --delete",
)


def command(
    paths: options.Paths = None,
    collect: Annotated[
        list[str] | None,
        Option("--collect", metavar="COMMAND", help="A pytest command, one per configuration. No test is run."),
    ] = None,
    tests_from: Annotated[
        list[str] | None,
        Option("--tests-from", metavar="FILE", help="Test ids, as `pytest --collect-only -q` prints them."),
    ] = None,
    no_collect: Annotated[bool, Option("--no-collect", help="Skip the `collect` commands in the settings.")] = False,
    trace: Annotated[
        list[str] | None, Option("--trace", metavar="FILE", help="A file from `reccli trace`. Repeatable.")
    ] = None,
    delete: Annotated[bool, Option("--delete", help="Remove the unused files that git can give back.")] = False,
    force: Annotated[
        bool, Option("--force", help="With --delete: also what git cannot give back, and without asking.")
    ] = False,
    dry_run: options.DryRun = False,
    verbose: Annotated[bool, Option("--verbose", "-v", help="List the used and the unknown too.")] = False,
    hook: Annotated[
        bool, Option("--hook", help="For pre-commit: delete tracked orphans and exit 1, or keep quiet.")
    ] = False,
    as_json: options.AsJson = False,
    color: options.Color = "auto",
) -> None:
    """List, or with --delete remove, recordings that no test uses."""
    options.at_most_one(hook=hook, force=force)
    with running(color) as run:
        evidence = _evidence(
            run, paths, collect or [], tests_from or [], trace or [], configured_collect=not no_collect
        )
        candidates = list(run.each(paths, owners.candidate, lenient=hook, excused=(Damaged,) if hook else ()))
        verdicts = prune.judge(candidates, evidence)
        unused = [verdict for verdict in verdicts if verdict.verdict == "unused"]
        root = evidence.project.root
        staying = (
            deletion.obstacles([v.candidate.path for v in unused], root, force=force)
            if unused and (delete or hook)
            else {}
        )
        going = [verdict for verdict in unused if verdict.candidate.path not in staying] if delete or hook else []
        if hook and not going:
            return
        if not as_json:
            view.by_test(run.screen(), going if hook else verdicts if verbose else unused)
        if not as_json and not hook:
            view.summary(run.screen(), verdicts)
        renames = prune.renames(verdicts, evidence.project)
        if going and not force and not dry_run and prune.looks_like_a_wrong_root(verdicts):
            _confirm(root, may_ask=not hook)
        deleted = [] if dry_run else [verdict for verdict in going if _delete(run, verdict)]
        if as_json:
            gone = {verdict.candidate.path for verdict in deleted}
            run.write_json(view.as_json(verdict, deleted=verdict.candidate.path in gone) for verdict in verdicts)
        for path, why in () if hook else staying.items():
            run.warn(path, f"not deleted: {why}" + ("" if "outside" in why else "; --force deletes it for good"))
        if dry_run and going:
            run.note(f"would delete {view.amount(going)}")
        _advise(run, deleted, root, renames, hook=hook, force=force)
        if hook or len(deleted) < len(unused):
            run.found()


def _evidence(
    run: Run,
    paths: Sequence[str] | None,
    commands: list[str],
    lists: list[str],
    files: list[str],
    *,
    configured_collect: bool,
) -> Evidence:
    configured, here = settings.load(), Path.cwd()
    root = project.find_root(here, configured)
    if paths and not any(
        Path(os.path.abspath(path)).is_relative_to(root) for path in paths
    ):  # another project altogether
        first = Path(os.path.realpath(paths[0]))
        root = project.find_root(first if first.is_dir() else first.parent, settings.Settings())
    # Configurations add up: leaving out the configured ones would condemn their recordings.
    runs = [(command, here) for command in commands]
    runs += [(command, configured.folder or here) for command in configured.collect if configured_collect]
    collected = collection.gather(runs, lists, [here, *here.parents]) if runs or lists else None
    for flaw in collected.flaws if collected else ():
        run.note(f"{flaw}, so collection proves nothing", "warning")
    read = [traces.read(file) for file in files]
    for file, trace in zip(files, read, strict=True):
        for flaw in trace.flaws:
            run.warn(file, f"{flaw}, so this trace proves nothing unused")
    return Evidence(project.Project(root), configured, collected, read)


def _confirm(root: Path, *, may_ask: bool) -> None:
    cause = f"every recording of every test would go, which usually means that {root} is the wrong root"
    if may_ask and sys.stdin.isatty() and sys.stderr.isatty():
        sys.stdout.flush()
        sys.stderr.write(f"\n{cause[0].upper()}{cause[1:]}.\nDelete them anyway? [y/N] ")
        sys.stderr.flush()
        if sys.stdin.readline().strip().lower() in ("y", "yes"):
            return
    raise ReccliError(cause, "Nothing was deleted. If it is right, run `reccli prune --delete --force`.")


def _delete(run: Run, verdict: Verdict) -> bool:
    try:
        deletion.delete(*verdict.candidate[:3])
    except ReccliError as error:
        run.fail(error)
        return False
    return True


def _advise(
    run: Run, deleted: list[Verdict], root: Path, renames: list[tuple[str, str]], *, hook: bool, force: bool
) -> None:
    lines = []
    if deleted:
        paths = [verdict.candidate.path for verdict in deleted]
        lines.append(f"deleted {view.amount(deleted)}")
        lines += [f"to commit that, stage it first:\n  {view.git_command('add', paths)}"] if hook else []
        if restorable := deletion.tracked(paths, root) if force else paths:
            lines.append(f"to undo:\n  {view.git_command('restore', restorable)}")
    for old, new in renames:
        first = "undo, then " if deleted else ""
        lines.append(
            f"if the test was only renamed, {first}keep its recordings with:\n  reccli mv {shlex.join([old, new])}"
        )
    if lines:
        run.note("\n".join(lines))
