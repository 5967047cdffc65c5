import os
from functools import partial

from reccli.cli import editing, options, policies
from reccli.cli.run import running
from reccli.evidence.project import Project
from reccli.evidence.quoted_values import QuotedValues
from reccli.files import file_sets, find, git, settings
from reccli.ops import restore
from reccli.ops.diff.superseded import Elders

EXAMPLES = ("reccli restore --dry-run", "reccli restore tests/cassettes")


def command(
    paths: options.Paths = None,
    dry_run: options.DryRun = False,
    full: options.Full = False,
    as_json: options.AsJson = False,
) -> None:
    """Put back from git the files of a re-recording that changed only noise."""
    with running() as run:
        top = git.top()
        old, new = file_sets.revisions("HEAD", file_sets.with_their_folders(paths or find.default_paths()))
        checkout = restore.Checkout(
            old,
            new,
            Elders(partial(file_sets.untouched_beside, "HEAD", old, new)),
            lambda name: settings.relative(os.path.join(top, name)),
            partial(policies.secrets, ()),
            QuotedValues(Project.of(paths)).find,
        )
        outcome = restore.plan(checkout, paths or [])
        editing.carry_out(run, outcome.groups, dry_run=dry_run, as_json=as_json)
        run.warn_of_many(outcome.kept, full=full)
        if outcome.groups and not run.status:
            verb = "would go" if dry_run else "went"
            run.note(
                f"the recordings' diff {verb} from {outcome.lines:,} to {outcome.lines - outcome.lines_saved:,} lines"
            )
