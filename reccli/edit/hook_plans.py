"""Plans `normalize` and `redact`, the two edits that also run as hooks."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from reccli.errors import ReadOnly, Unread
from reccli.evidence.source.quoted_values import QuotedValues
from reccli.meaning import normalize
from reccli.meaning.normalize import Level
from reccli.model.changes import FileChange
from reccli.project.settings import SettingsFinder, is_listed_for_normalizing
from reccli.project.workspace import Workspace
from reccli.recording.turns import Conversation
from reccli.rewrite.planning import CheckedPlan
from reccli.secrets import redaction
from reccli.secrets.policies import policy_from
from reccli.secrets.search import Policy


def plan_normalize(workspace: Workspace, level: Level, *, force: bool, hook: bool) -> Iterator[list[FileChange]]:
    """Yield the changes for each test. Without `force`, a test is left alone if code quotes a value that would go."""
    work: Callable[[Conversation], normalize.NormalizePlan] = partial(normalize.plan_conversation, level)
    if hook:
        work = partial(normalize.plan_as_hook, level, partial(is_listed_for_normalizing, workspace.settings))
    quoted = QuotedValues(workspace.project)
    left_alone = []
    plans: Iterable[normalize.NormalizePlan]
    plans = workspace.each_conversation(work, excused=(ReadOnly,), apart=level.is_default)
    if level.only_check:  # these plans are small, and the search for quotes can use workers once theirs have ended
        plans = list(plans)
    for planned in plans:
        if planned.changes and not force and (quote := quoted.find(planned.replaced)):
            left_alone.append(f"{planned.changes[0].path}: left alone, as {quote}")
        else:
            yield planned.changes
    workspace.reporter.warn_of_many(left_alone)


def plan_redact(
    workspace: Workspace, patterns: Sequence[re.Pattern[str]], *, is_gate: bool, only_check: bool
) -> Iterator[CheckedPlan]:
    """Yield the plan for each recording. A credential in a file of an unknown format is reported as a failure.

    A run that `is_gate` fails a commit or a build, so it leaves alone what `check` only warns of.
    """
    policy_for = partial(_policy_for, workspace.settings, patterns, is_gate)
    unread: list[Unread] = []
    yield from workspace.each(partial(redaction.redact, policy_for, only_check=only_check), unread=unread)
    for file in unread:
        if refusal := redaction.refusal_for(policy_for(file.file or ""), file):
            workspace.reporter.fail(refusal)
    workspace.reporter.warn_of_many([str(file) for file in unread])


def _policy_for(settings: SettingsFinder, patterns: Sequence[re.Pattern[str]], is_gate: bool, path: str) -> Policy:
    nearest = settings.for_file(path)
    spares_addresses = is_gate and not any("credential" in listed for listed in nearest.check_select)
    return replace(policy_from(nearest, patterns), spares_addresses=spares_addresses)
