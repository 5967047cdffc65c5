"""Finds the recordings that a commit leaves under a name which now stands for another test, as after a swap."""

from collections.abc import Sequence
from typing import NamedTuple

from reccli.evidence.source.successors import Comparison, Place
from reccli.model.node_ids import Move
from reccli.project.pending_commit import PendingCommit
from reccli.project.source_tree import Project
from reccli.prune.likely_successors import find_start, is_at
from reccli.prune.verdicts import Verdict


class Reuse(NamedTuple):
    old: Place
    new: Place
    move: Move
    paths: list[str]
    is_proven: bool


def find(comparison: Comparison, verdicts: Sequence[Verdict], project: Project, commit: PendingCommit) -> list[Reuse]:
    """Return the displaced tests whose recordings nobody has seen to, under either name."""
    found = []
    for old, takers in comparison.displaced.items():
        new = takers[0]
        mine, theirs = _list_verdicts(verdicts, old), _list_verdicts(verdicts, new)
        files = [project.resolve(each.candidate.path) for each in (*mine, *theirs)]
        contents = [project.read(file) for file in files]
        is_untouched = commit.touched.isdisjoint(files) and all(map(project.is_tracked, files))
        if not (mine and mine[0].owner and is_untouched) or contents[: len(mine)] == contents[len(mine) :]:
            continue
        start = find_start(mine[0].owner, old, project.root)
        if new.module.is_relative_to(start):
            move = Move(old.spelled_from(start), new.spelled_from(start))
            is_proven = comparison.is_proven_displaced(old) and _is_so_on_disk(old, new, commit)
            found.append(Reuse(old, new, move, [each.candidate.path for each in mine], is_proven))
    return found


def _is_so_on_disk(old: Place, new: Place, commit: PendingCommit) -> bool:
    return Comparison(*commit.compare_working_tree("HEAD")).displaced.get(old) == [new]


def _list_verdicts(verdicts: Sequence[Verdict], place: Place) -> list[Verdict]:
    """Return the verdicts on the recordings of a test, or of the tests of a class."""
    found = []
    for each in verdicts:
        if owner := each.owner:
            method = Place(place.module, place.names + owner.test.names[-1:])
            if is_at(owner, place) or is_at(owner, method):
                found.append(each)
    return found


def order_moves(moves: Sequence[Move]) -> list[Move]:
    """Return moves in an order in which each new name is free. Names that go round take a spare one on the way."""
    waiting, ordered = list(moves), []
    while waiting:
        taken = {move.old for move in waiting}
        if free := next((move for move in waiting if move.new not in taken), None):
            waiting.remove(free)
            ordered.append(free)
        else:
            old, new = waiting[0].old, waiting[0].new
            ordered.append(Move(old, f"{old}_swapped"))
            waiting[0] = Move(f"{old}_swapped", new)
    return ordered
