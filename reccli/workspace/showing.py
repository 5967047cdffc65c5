"""Finds what `show` needs beyond one file: a test's recordings, its whole conversation, and requests to send again."""

from collections.abc import Iterator
from functools import partial

from reccli.errors import ReccliError
from reccli.evidence.source import owners
from reccli.files.settings import SettingsFinder
from reccli.model import Json
from reccli.model.node_ids import NodeId
from reccli.ops.requests import scrub
from reccli.recording.reading import Recording
from reccli.recording.turns import Conversation
from reccli.workspace import Workspace, policies


def find_files_of_test(workspace: Workspace, test_id: str) -> list[str]:
    """Return the recordings of a test. An id without parameters stands for the test with any parameters."""
    test = NodeId.parse(test_id)
    files = []
    for candidate in workspace.each(owners.make_candidate):
        if owners.belongs_to(candidate, test, workspace.project):
            files.append(candidate.path)
    if not files:
        raise ReccliError(f"no recording belongs to {test_id}", "Give the id as pytest does; `reccli ls` lists them.")
    return files


def load_conversations(workspace: Workspace) -> Iterator[Conversation]:
    """Yield each test's recordings together. Workers send back only the paths, since a recording cannot be pickled."""
    for files in workspace.each_conversation(_list_files):
        yield Conversation([workspace.load(file) for file in files], frozenset(files))


def _list_files(conversation: Conversation) -> list[str]:
    return [recording.file for recording in conversation.recordings]


def find_resendable_requests(workspace: Workspace, number: int | None) -> Iterator[dict[str, Json]]:
    """Yield the request of each exchange, or of exchange `number` of each file, without its credentials."""
    for requests in workspace.each(partial(_resendable, workspace.settings, number)):
        yield from requests


def _resendable(settings: SettingsFinder, number: int | None, recording: Recording) -> list[dict[str, Json]]:
    policy = policies.policy_for_file(settings, recording.file)
    return [scrub.make_resendable(policy, recording, located.exchange) for located in recording.pick(number)]
