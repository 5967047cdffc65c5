"""Finds what `show` needs beyond one file: a test's recordings, its whole conversation, and requests to send again."""

from collections.abc import Iterator
from functools import partial

from reccli.errors import ReccliError
from reccli.evidence.source import owners
from reccli.evidence.source.owners import PruneCandidate
from reccli.model import Exchange, Request
from reccli.model.node_ids import NodeId
from reccli.project import selection
from reccli.project.settings import SettingsFinder
from reccli.project.workspace import Workspace
from reccli.recording.reading import Recording
from reccli.recording.turns import Conversation
from reccli.secrets.policies import policy_for_file
from reccli.secrets.scrubber import Scrubber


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
    """Yield each test's recordings together. Workers send back only the paths, since a recording cannot be pickled."""
    for files in workspace.each_conversation(_list_files):
        yield Conversation([workspace.load(file) for file in files], frozenset(files))


def _list_files(conversation: Conversation) -> list[str]:
    return [recording.file for recording in conversation.recordings]


def find_resendable_requests(workspace: Workspace, number: int | None) -> Iterator[Request]:
    """Yield the request of each exchange, or of exchange `number` of each file, without its credentials."""
    for requests in workspace.each(partial(_resendable, workspace.settings, number)):
        yield from requests


def _resendable(settings: SettingsFinder, number: int | None, recording: Recording) -> list[Request]:
    scrubber = Scrubber(policy_for_file(settings, recording.file))
    return [_make_resendable(scrubber, recording, located.exchange) for located in recording.pick(number)]


def _make_resendable(scrubber: Scrubber, recording: Recording, exchange: Exchange) -> Request:
    request = recording.request_as_sent(exchange)
    if not request.url or not request.url.startswith(("http://", "https://")):
        raise ReccliError("it has no URL to send the request to", "--request prints the body.", file=exchange.file)
    if isinstance(request.body, str) and not request.body.isprintable():
        raise ReccliError("its body is an upload, which a command cannot spell", file=exchange.file)
    clean = scrubber.clean_request(request)
    if clean.body is None and request.body is not None:
        raise ReccliError("a credential cannot be taken out of its body", "--request prints it.", file=exchange.file)
    return clean
