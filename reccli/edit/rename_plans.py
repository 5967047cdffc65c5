"""Plans `mv` and `rekey`, which give recordings, or copies of them, new names."""

from collections.abc import Sequence
from functools import partial

from reccli.edit import rekey
from reccli.evidence.runs import read_traces
from reccli.evidence.source import owned_files
from reccli.model.changes import Rename
from reccli.model.node_ids import Move
from reccli.project.workspace import Workspace
from reccli.rewrite import move


def plan_move(workspace: Workspace, renaming: Move, traces: Sequence[str], *, force: bool) -> move.MovePlan:
    """Plan the move of the files that store the test's id, and of those that belong to it by their paths."""
    by_id = list(workspace.each(partial(move.relocate, renaming)))
    by_path = owned_files.find_owned_files(renaming, workspace.project, workspace.find_files())
    return move.plan(renaming, by_id, by_path, read_traces(workspace, traces), force=force)


def plan_copy(workspace: Workspace, copying: Move, traces: Sequence[str], *, force: bool) -> move.MovePlan:
    """Plan the same files as a move would make, and leave the old ones."""
    by_id = list(workspace.each(partial(move.relocate, copying)))
    by_path = owned_files.find_owned_files(copying, workspace.project, workspace.find_files(), copying=True)
    return move.plan_copy(by_id, by_path, read_traces(workspace, traces), force=force)


def plan_rekey(workspace: Workspace, traces: Sequence[str], *, force: bool) -> list[Rename]:
    """Return a rename for each misnamed file, and report as a failure each one that must keep its name."""
    runs = read_traces(workspace, traces)
    renames, refusals = rekey.plan(list(workspace.each(rekey.find_misnamed)), runs.is_live, force=force)
    for refusal in refusals:
        workspace.reporter.fail(refusal)
    return renames
