from typing import Annotated

from typer import Option

from reccli.cli import options
from reccli.cli.pruning import Pruning
from reccli.cli.run import Run, running
from reccli.errors import Damaged
from reccli.evidence import evidence, owners
from reccli.evidence.evidence import Evidence
from reccli.ops import prune
from reccli.render import prune as view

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
        known = evidence.gather(paths or [], collect or [], tests_from or [], trace or [], configured=not no_collect)
        _warn_of_flaws(run, known, trace or [])
        candidates = run.each(paths, owners.candidate, lenient=hook, excused=(Damaged,) if hook else ())
        pruning = Pruning(run, prune.judge(list(candidates), known), known.project.root)
        if hook:
            pruning.as_hook(dry_run=dry_run)
            return
        if not as_json:
            view.by_test(run.screen(), pruning.verdicts if verbose else pruning.unused)
            view.summary(run.screen(), pruning.verdicts)
        if delete:
            deleted = pruning.delete(force=force, dry_run=dry_run)
        else:
            deleted = set()
        if as_json:
            run.write_json(view.as_json(each, deleted=each.candidate.path in deleted) for each in pruning.verdicts)
        pruning.suggest_renames(after_deleting=bool(deleted))
        if len(deleted) < len(pruning.unused):
            run.found()


def _warn_of_flaws(run: Run, known: Evidence, trace_files: list[str]) -> None:
    for flaw in known.collection.flaws if known.collection else ():
        run.note(f"{flaw}, so collection proves nothing", "warning")
    for file, trace in zip(trace_files, known.traces, strict=True):
        for flaw in trace.flaws:
            run.warn(file, f"{flaw}, so this trace proves nothing unused")
