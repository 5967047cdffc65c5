"""Plans `normalize` and `redact`, the two edits that also run as hooks."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from reccli.errors import ReadOnly, Unread
from reccli.evidence.source.quoted_values import QuotedValues
from reccli.model.changes import FileChange
from reccli.ops.edit import normalize, redact
from reccli.ops.edit.normalize import Level
from reccli.recording.turns import Conversation
from reccli.workspace import Workspace, policies


def plan_normalize(workspace: Workspace, level: Level, *, force: bool, hook: bool) -> Iterator[list[FileChange]]:
    """Yield the changes for each test. Without `force`, a test is left alone if code quotes a value that would go."""
    work: Callable[[Conversation], normalize.NormalizePlan] = partial(normalize.plan_conversation, level)
    if hook:
        work = partial(normalize.plan_as_hook, level, partial(policies.is_listed_for_normalizing, workspace.settings))
    quoted = QuotedValues(workspace.project)
    left_alone = []
    for planned in workspace.each_conversation(work, excused=(ReadOnly,), apart=level.is_default):
        if planned.changes and not force and (quote := quoted.find(planned.replaced)):
            left_alone.append(f"{planned.changes[0].path}: left alone, as {quote}")
        else:
            yield planned.changes
    workspace.reporter.warn_of_many(left_alone)


def plan_redact(workspace: Workspace, patterns: Sequence[re.Pattern[str]]) -> Iterator[list[FileChange]]:
    """Yield the changes for each recording, and report as a failure each credential that cannot be removed."""
    policy_for = partial(policies.policy_for_file, workspace.settings, patterns=patterns)
    unread: list[Unread] = []
    for planned in workspace.each(partial(redact.redact, policy_for), unread=unread):
        if planned.stuck:
            workspace.reporter.fail(planned.stuck)
        yield planned.changes
    for file in unread:
        if refusal := redact.refusal_for(policy_for(file.file or ""), file):
            workspace.reporter.fail(refusal)
    workspace.reporter.warn_of_many([str(file) for file in unread])
