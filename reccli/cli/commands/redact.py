from collections.abc import Iterator
from functools import partial
from typing import Annotated

from typer import Option

from reccli.cli import editing, options, policies
from reccli.cli.run import running
from reccli.errors import Unread
from reccli.files import settings
from reccli.model.changes import FileChange
from reccli.ops.edit import redact

EXAMPLES = ("reccli redact", "reccli redact --pattern 'my-team\\.openai\\.azure\\.com' tests", "reccli redact --check")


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
    policy_for = partial(policies.secrets, [settings.regex(each) for each in pattern or ()])
    with running() as run:
        unread: list[Unread] = []

        def groups() -> Iterator[list[FileChange]]:
            for outcome in run.each(paths, partial(redact.redact, policy_for), lenient=hook, unread=unread):
                if outcome.stuck:
                    run.fail(outcome.stuck)
                yield outcome.changes
            for file in unread:
                if refusal := redact.refusal_for(policy_for(file.file or ""), file):
                    run.fail(refusal)
            run.warn_of_many(list(map(str, unread)), full=full)

        editing.carry_out(run, groups(), dry_run=dry_run, check=check, hook=hook and not full, as_json=as_json)
