"""Finds what `show` needs beyond one file: a test's recordings, and its whole conversation."""

from collections.abc import Iterator
from functools import partial

from reccli.errors import ReccliError
from reccli.evidence.source import owners
from reccli.evidence.source.owners import PruneCandidate
from reccli.model.node_ids import NodeId
from reccli.project import selection
from reccli.project.workspace import Workspace
from reccli.recording.reading import Recording
from reccli.recording.turns import Conversation


def find_files_of_test(workspace: Workspace, test_id: str) -> list[str]:
    """Return the recordings of a test, given its id or else a part of that.

    An id without parameters stands for the test with any parameters.
    """
    test = NodeId.parse(test_id)
    by_id, by_part = [], []
    for candidate, has_the_part in workspace.each(partial(_make_candidate, test_id), test=test_id):
        if owners.belongs_to(candidate, test, workspace.project):
            by_id.append(candidate.path)
        elif has_the_part:
            by_part.append(candidate.path)
    if not by_id and not by_part:
        raise ReccliError(f"no recording belongs to {test_id}", "Give a pytest id, or a part of one.")
    return by_id or by_part


def _make_candidate(wanted: str, recording: Recording) -> tuple[PruneCandidate, bool]:
    return owners.make_candidate(recording), selection.is_of_test(wanted, recording)


def load_conversations(workspace: Workspace) -> Iterator[Conversation]:
    """Yield each test's recordings together."""
    return workspace.each_conversation(lambda conversation: conversation, parallel=False)
