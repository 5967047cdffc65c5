"""The `redact` command, which removes credentials and private values."""

from typing import Annotated

from typer import Option

from reccli.edit.redact_plans import plan_redact
from reccli.output import file_changes, options
from reccli.output.run import running
from reccli.patterns import compile_pattern
from reccli.project.workspace import Workspace

EXAMPLES = ("reccli redact", "reccli redact --pattern 'my-team\\.openai\\.azure\\.com' tests", "reccli redact --check")
_ADVICE = "what is left cannot be rewritten safely; remove it by hand or with `reccli unset`, or record again"


def command(
    paths: options.Paths = None,
    pattern: Annotated[
        list[str] | None, Option("--pattern", "-p", metavar="REGEX", help="Also remove what this matches. Repeatable.")
    ] = None,
    check: options.Check = False,
    dry_run: options.DryRun = False,
    hook: options.Hook = False,
    full: options.Full = False,
    as_json: options.AsJson = False,
) -> None:
    """Remove credentials, cookies, account ids and private values."""
    patterns = [compile_pattern(each) for each in pattern or ()]
    with running(full=full) as run:
        workspace = Workspace(paths, run, lenient=hook)
        plans = plan_redact(workspace, patterns, is_gate=hook or check, only_check=check)
        file_changes.apply_checked_plans(
            run, workspace, plans, _ADVICE, dry_run=dry_run, check=check, hook=hook and not full, as_json=as_json
        )
