"""Finds the recording that `edit --test` names. A part of a name will not do, since it could be another test's."""

from functools import partial
from typing import NamedTuple

from reccli.errors import ReccliError
from reccli.evidence.source import owners
from reccli.evidence.source.owners import PruneCandidate
from reccli.model.node_ids import NodeId
from reccli.project.workspace import Workspace
from reccli.recording.reading import Recording

_MOST_NAMED = 8


class _File(NamedTuple):
    candidate: PruneCandidate
    messages: int  # in its first request
    has_a_reply: bool


def find_exchange(workspace: Workspace, test_id: str, number: int | None) -> tuple[str, int | None]:
    """Return a test's recording, and the number of the exchange in it.

    If the test has a file for each turn, `number` counts those turns.
    """
    test = NodeId.parse(test_id.removeprefix("./") if ".py::" in test_id else f"::{test_id}")
    by_test: dict[str, list[_File]] = {}
    for file in workspace.each(partial(_describe, test), test=test_id):
        candidate = file.candidate
        owner = owners.find_owner(candidate.path, candidate.ownership, workspace.project)
        is_in_the_module = not test.file or owners.belongs_to(candidate, test, workspace.project)
        if is_in_the_module and owner.is_named_by(test.local, any_parameters=not test.parameters):
            by_test.setdefault(owner.label, []).append(file)
    if not by_test:
        hint = "Give its pytest id. `reccli mv --copy` gives a new test a copy of another's recordings."
        raise ReccliError(f"no recording belongs to {test_id}", hint)
    if len(by_test) > 1:
        raise ReccliError(f"{test_id} stands for {len(by_test)} tests", f"Give one of {_named(sorted(by_test))}.")
    [files] = by_test.values()
    turns = sorted([file for file in files if file.has_a_reply] or files, key=lambda file: file.messages)
    if len(turns) == 1:
        return turns[0].candidate.path, number
    paths = [turn.candidate.path for turn in turns]
    if len({turn.messages for turn in turns}) < len(turns):
        raise ReccliError(f"{test_id} has several recordings, in no known order", f"Give one of {_named(paths)}.")
    if number is None or not 0 <= number < len(turns):
        raise ReccliError(f"{test_id} has turns 0 to {len(turns) - 1}", "Pick one with --exchange.")
    return paths[number], None


def _describe(test: NodeId, recording: Recording) -> _File | None:
    if test.names[-1] not in (recording.test_id or recording.file):
        return None
    candidate, exchanges = owners.make_candidate(recording), recording.exchanges
    if not exchanges or not (candidate.ownership.test_id or candidate.ownership.cassette):
        return None
    has_a_reply = any(exchange.choices or exchange.error for exchange in exchanges)
    return _File(candidate, len(exchanges[0].prompt.messages), has_a_reply)


def _named(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
