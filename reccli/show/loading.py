"""Finds what `show` needs beyond one file: a test's recordings, and its whole conversation."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from reccli.errors import ReccliError
from reccli.model.node_ids import NodeId
from reccli.project import selection
from reccli.project.workspace import Workspace
from reccli.recording.reading import Recording
from reccli.recording.turns import Conversation

if TYPE_CHECKING:
    from reccli.evidence.source.owners import PruneCandidate


def find_files_of_test(workspace: Workspace, test_id: str) -> list[str]:
    """Return the recordings of a test, given its id or else a part of that.

    An id without parameters stands for the test with any parameters.
    """
    if NodeId.parse(test_id).names:
        found = _find_by_id_or_part(workspace, test_id)
    else:
        found = list(workspace.each(partial(_path_if_selected, test_id), test=test_id))
    if not found:
        raise ReccliError(f"no recording belongs to {test_id}", "Give a pytest id, or a part of one.")
    return found


def _find_by_id_or_part(workspace: Workspace, test_id: str) -> list[str]:
    from reccli.evidence.source import owners  # slow to import, and only a whole id needs the tests' source

    test = NodeId.parse(test_id)
    by_id, by_part = [], []
    for candidate, path in workspace.each(partial(_make_candidate, test_id), test=test_id):
        if owners.belongs_to(candidate, test, workspace.project):
            by_id.append(candidate.path)
        elif path:
            by_part.append(path)
    return by_id or by_part


def _make_candidate(wanted: str, recording: Recording) -> tuple["PruneCandidate", str | None]:
    from reccli.evidence.source import owners

    return owners.make_candidate(recording), _path_if_selected(wanted, recording)


def _path_if_selected(wanted: str, recording: Recording) -> str | None:
    return recording.file if selection.is_of_test(wanted, recording) else None


def load_conversations(workspace: Workspace) -> Iterator[Conversation]:
    """Yield each test's recordings together."""
    return workspace.each_conversation(lambda conversation: conversation, parallel=False)
