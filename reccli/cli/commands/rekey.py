from reccli.cli import editing, options
from reccli.cli.run import running
from reccli.ops.edit import changes

EXAMPLES = ("reccli rekey --dry-run", "reccli rekey tests/recordings && reccli normalize tests/recordings")


def command(
    paths: options.Paths = None,
    check: options.Check = False,
    dry_run: options.DryRun = False,
    as_json: options.AsJson = False,
) -> None:
    """Give Llama Stack files the names that their requests hash to."""
    with running() as run:
        editing.carry_out(run, run.each(paths, changes.rekeyed), dry_run=dry_run, check=check, as_json=as_json)
