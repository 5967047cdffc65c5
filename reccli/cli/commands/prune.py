from typing import Annotated

from typer import Option

from reccli.cli import options
from reccli.cli.run import running
from reccli.errors import Damaged, ReccliError
from reccli.evidence import gathering, owners
from reccli.evidence.gathering import Sources
from reccli.evidence.project import Project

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
    trace: options.Traces = None,
    with_exchanges: Annotated[
        bool, Option("--exchanges", help="With --trace: also the exchanges that no test played.")
    ] = False,
    delete: Annotated[bool, Option("--delete", help="Remove the unused files that git can give back.")] = False,
    force: Annotated[
        bool, Option("--force", help="With --delete: also what git cannot give back, and without asking.")
    ] = False,
    dry_run: options.DryRun = False,
    verbose: Annotated[bool, Option("--verbose", "-v", help="List the used and the unknown too.")] = False,
    hook: Annotated[
        bool, Option("--hook", help="For pre-commit: delete tracked orphans and exit 1, or keep quiet.")
    ] = False,
    full: options.Full = False,
    as_json: options.AsJson = False,
    color: options.Color = "auto",
) -> None:
    """List, or with --delete remove, recordings that no test uses."""
    options.at_most_one(hook=hook, force=force)
    options.at_most_one(hook=hook, exchanges=with_exchanges)
    if with_exchanges and not trace:
        raise ReccliError("--exchanges needs a trace", "Make one with `reccli trace -o FILE -- pytest`.")
    with running(color) as run:
        project = Project.of(paths)
        sources = Sources(collect or (), tests_from or (), trace or (), configured=not no_collect)
        if hook and not gathering.needs_a_closer_look(paths, project, sources):
            return
        # Imported only now, since on most commits the hook has left already.
        from reccli.cli.pruning import Pruning
        from reccli.ops.prune import advice, doubts
        from reccli.render import prune as view

        candidates = list(run.each(paths, owners.candidate, lenient=hook, excused=(Damaged,) if hook else ()))
        evidence = gathering.gather(project, candidates, sources)
        pruning = Pruning(run, doubts.judge(candidates, evidence), project)
        for warning in advice.warnings(pruning.verdicts, evidence):
            run.note(warning, "warning")
        if hook:
            pruning.as_hook(dry_run=dry_run, full=full)
            return

        unplayed = pruning.unplayed(evidence) if with_exchanges else []
        if not as_json:
            view.exchanges(run.screen(), unplayed)
            view.by_test(run.screen(), pruning.verdicts if verbose else pruning.unused, full=full or verbose)
            view.summary(run.screen(), pruning.verdicts)
        deleted: set[str] = set()
        dropped: list[str] = []
        if delete:
            dropped = pruning.drop(unplayed, force=force, dry_run=dry_run)
            deleted.update(pruning.delete(force=force, dry_run=dry_run))
        pruning.suggest_moves()
        if as_json:
            run.write_json(view.as_json(each, deleted=each.candidate.path in deleted) for each in pruning.verdicts)
            for each in unplayed:
                run.write_json(view.exchanges_as_json(each, deleted=each.change.path in dropped))
        pruning.suggest_renames(after_deleting=bool(deleted))
        if len(deleted) < len(pruning.unused) or len(dropped) < len(unplayed):
            run.found()
