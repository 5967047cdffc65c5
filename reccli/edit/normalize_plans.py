"""Plans `normalize` for a whole project, as a command or as a hook."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from reccli.errors import ReadOnly
from reccli.evidence.source.quoted_values import QuotedValues
from reccli.meaning import normalize
from reccli.meaning.normalize import Level
from reccli.model.changes import FileChange
from reccli.project.settings import is_listed_for_normalizing
from reccli.project.source_tree import Project
from reccli.project.workspace import Workspace
from reccli.recording.turns import Conversation


def plan_normalize(workspace: Workspace, level: Level, *, force: bool, hook: bool) -> Iterator[list[FileChange]]:
    """Yield the changes for each test. Without `force`, a test is left alone if code quotes a value that would go."""
    work: Callable[[Conversation], normalize.NormalizePlan] = partial(normalize.plan_conversation, level)
    if hook:
        work = partial(normalize.plan_as_hook, level, partial(is_listed_for_normalizing, workspace.settings))
    plans: Iterable[normalize.NormalizePlan]
    plans = workspace.each_conversation(work, excused=(ReadOnly,), apart=level.is_default)
    recordings = []
    if level.only_check:  # these plans are small, and the search for quotes can use workers once theirs have ended
        plans = _collect(plans, workspace.project)
        recordings = [change.path for planned in plans for change in planned.changes[:1]]
    quoted = QuotedValues(workspace.project, recordings)
    left_alone = []
    for planned in plans:
        if planned.changes and not force and (quote := quoted.find(planned.replaced)):
            left_alone.append(f"{planned.changes[0].path}: left alone, as {quote}")
        else:
            yield planned.changes
    workspace.reporter.warn_of_many(left_alone)


def _collect(plans: Iterable[normalize.NormalizePlan], project: Project) -> list[normalize.NormalizePlan]:
    collected = []
    for planned in plans:
        collected.append(planned)
        if planned.replaced:
            _ = project.links  # the search will need the project's files, so list them while the workers are busy
    return collected
