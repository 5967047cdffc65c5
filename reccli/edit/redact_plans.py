"""Plans `redact` for a whole project, as a command or as a hook."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from reccli.errors import Unread
from reccli.project.settings import SettingsFinder
from reccli.project.workspace import Workspace
from reccli.rewrite.planning import CheckedPlan
from reccli.secrets import redaction
from reccli.secrets.policies import policy_from
from reccli.secrets.search import Policy


def plan_redact(
    workspace: Workspace, patterns: Sequence[re.Pattern[str]], *, is_gate: bool, only_check: bool
) -> Iterator[CheckedPlan]:
    """Yield the plan for each recording. A credential in a file of an unknown format is reported as a failure.

    A run that `is_gate` fails a commit or a build, so it leaves alone what `check` only warns of.
    """
    policy_for = partial(_policy_for, workspace.settings, patterns, is_gate)
    unread = []

    def search_unread(file: Unread) -> None:
        unread.append(str(file))
        if refusal := redaction.refusal_for(policy_for(file.file or ""), file):
            workspace.reporter.fail(refusal)

    yield from workspace.each(partial(redaction.redact, policy_for, only_check=only_check), on_unread=search_unread)
    workspace.reporter.warn_of_many(unread)


def _policy_for(settings: SettingsFinder, patterns: Sequence[re.Pattern[str]], is_gate: bool, path: str) -> Policy:
    nearest = settings.for_file(path)
    spares_addresses = is_gate and not any("credential" in listed for listed in nearest.check_select)
    return replace(policy_from(nearest, patterns), spares_addresses=spares_addresses)
