"""The `prune` command, which lists or deletes the recordings that no test uses."""

from typing import Annotated

from typer import Option

from reccli.errors import ReccliError
from reccli.output import options
from reccli.output.run import running
from reccli.project.workspace import Workspace
from reccli.prune.hook import Configured, Sources, run_hook

EXAMPLES = (
    "reccli prune",
    "reccli prune --collect 'pytest tests --model a' --collect 'pytest tests --model b'",
    "reccli prune --run pytest",
    "reccli prune --run 'bundle exec rspec'",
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
    collect_configured: Annotated[
        bool,
        Option("--collect-configured", help="Run the settings' `collect` commands, as --collect, --run and --hook do."),
    ] = False,
    no_collect: Annotated[bool, Option("--no-collect", help="Skip the `collect` commands in the settings.")] = False,
    trace: options.Traces = None,
    test_commands: options.TestCommands = None,
    with_exchanges: Annotated[
        bool, Option("--exchanges", help="With --run or --trace: also the exchanges that no test played.")
    ] = False,
    delete: Annotated[bool, Option("--delete", help="Remove the unused files that git can give back.")] = False,
    force: Annotated[
        bool,
        Option(
            "--force", help="With --delete: also a model's last recordings and what git cannot give back. Never ask."
        ),
    ] = False,
    dry_run: options.DryRun = False,
    verbose: Annotated[bool, Option("--verbose", "-v", help="List the used and the unknown too.")] = False,
    hook: Annotated[
        bool, Option("--hook", help="For pre-commit: follow renamed tests, delete orphans, and then exit 1.")
    ] = False,
    full: options.Full = False,
    as_json: options.AsJson = False,
    color: options.Color = "auto",
) -> None:
    """List, or with --delete remove, recordings that no test uses."""
    options.at_most_one(collect_configured=collect_configured, no_collect=no_collect)
    options.at_most_one(hook=hook, force=force)
    options.at_most_one(hook=hook, exchanges=with_exchanges)
    options.at_most_one(hook=hook, run=test_commands)
    options.at_most_one(hook=hook, verbose=verbose)
    options.at_most_one(hook=hook, json=as_json)
    options.only_with("--delete", delete, force=force)
    if with_exchanges and not (trace or test_commands):
        raise ReccliError("--exchanges needs a trace", "Give --run COMMAND, or --trace FILE from `reccli trace`.")
    configured = Configured.NOT_ASKED
    if no_collect:
        configured = Configured.SKIP
    elif collect_configured or collect or test_commands or hook:
        configured = Configured.RUN
    with running(color, full=full) as run:
        sources = Sources(collect or (), tests_from or (), trace or (), test_commands or (), configured)
        if hook:
            run_hook(run, paths, sources, dry_run=dry_run, full=full)
            return
        # Imported only now, since on most commits the hook needs neither.
        from reccli.prune.dialogue import PruneDialogue
        from reccli.prune.pruner import Pruner

        pruner = Pruner(Workspace(paths, run), sources, with_exchanges=with_exchanges, force=force)
        dialogue = PruneDialogue(run, pruner, dry_run=dry_run, full=full)
        dialogue.run(delete=delete, force=force, verbose=verbose, as_json=as_json)
