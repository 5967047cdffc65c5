"""Guesses what a test that is gone may be called now. A guess only keeps recordings from being deleted."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from reccli.caching import cached_on_owner
from reccli.evidence.source import owners, presence, renames
from reccli.evidence.source.owners import Owner
from reccli.evidence.source.presence import State
from reccli.evidence.source.successors import Comparison, Place, Successor
from reccli.model.node_ids import Move
from reccli.project.pending_commit import PendingCommit
from reccli.project.source_tree import Project
from reccli.prune.verdicts import Verdict


class Guess(NamedTuple):
    moves: tuple[Move, ...]  # to each likely successor
    is_collected: bool = True  # pytest runs the successors under those names


class Guesser:
    def __init__(
        self, project: Project, commit: PendingCommit, verdicts: Sequence[Verdict], taken: Iterable[Place]
    ) -> None:
        """`taken` are the places that other tests are proven to have moved to."""
        self._project = project
        self._commit = commit
        self._verdicts = verdicts
        self._taken = list(taken)

    def guess_all(self, verdicts: Sequence[Verdict]) -> Iterator[tuple[Guess, list[str]]]:
        """Yield the likely moves of each test that is gone and has any, with its tracked recordings."""
        project = self._project
        by_guess: dict[Guess, list[str]] = {}
        for verdict in verdicts:
            owner, path = verdict.owner, verdict.candidate.path
            if not owner or not (verdict.proof or verdict.move) or not project.is_tracked(project.resolve(path)):
                continue
            if owners.look_up_test(owner, project).is_gone and (guess := self._guess(owner)):
                by_guess.setdefault(guess, []).append(path)
        yield from by_guess.items()

    def _guess(self, owner: Owner) -> Guess | None:
        """Return a move to each likely successor of a test, unless the likeliest has been recorded afresh."""
        for comparison, is_past in self._list_comparisons(owner):
            for old in _find_places(owner, comparison):
                start = find_start(owner, old, self._project.root)
                likely = comparison.guess_with_rows(old, owner.test.parameters)
                likely = [new for new in likely if new.place.module.is_relative_to(start) and self._has(new.place)]
                if not likely:
                    continue
                if any(is_past or self._commit.is_fresh(path) for path in self._list_recordings(likely[0])):
                    return None
                old_id = old.spelled_from(start)
                moves = tuple(Move(old_id + new.from_row, new.place.spelled_from(start) + new.to_row) for new in likely)
                # Where the old class had such a name too, the project has its own rule for collecting.
                return Guess(moves, comparison.is_collected(likely[0].place) or not comparison.was_collected(old))
        renamed = renames.moved_module(owner, self._project) or renames.successor(owner, self._project, self._served)
        return Guess((Move(*renamed),)) if renamed else None

    def _list_comparisons(self, owner: Owner) -> Iterator[tuple[Comparison, bool]]:
        """Yield the changes that may have removed a test, and whether each is past, as after `--no-verify`."""
        for comparison in self._on_disk:
            yield comparison, False
        if any(_find_places(owner, comparison) for comparison in self._on_disk):
            return
        if revision := self._find_last_change(owner.test.names[-1], owner.modules):
            yield self._compare_past(revision), True

    @cached_on_owner
    def _find_last_change(self, name: str, modules: tuple[Path, ...]) -> str | None:
        return self._commit.find_last_change(name, modules)

    @cached_property
    def _on_disk(self) -> list[Comparison]:
        return [Comparison(*self._commit.compare_working_tree(parent)) for parent in self._commit.parents]

    @cached_on_owner
    def _compare_past(self, revision: str) -> Comparison:
        return Comparison(*self._commit.compare_past(revision))

    def _has(self, place: Place) -> bool:
        state = presence.find_test(self._project, place.module, place.names).state
        if state is State.UNSURE and len(place.names) > 1:  # its class may inherit it from another module
            return self._has(Place(place.module, place.names[:-1]))
        return state is State.THERE

    @cached_on_owner
    def _list_recordings(self, new: Successor) -> list[str]:
        found = []
        for each in self._verdicts:
            if each.owner and is_at(each.owner, new.place) and new.to_row in ("", each.owner.test.parameters):
                found.append(each.candidate.path)
        return found

    @cached_property
    def _served(self) -> set[tuple[Path, str]]:
        """The tests that have recordings of their own, or will have, by module and function."""
        served = {(place.module, place.names[-1]) for place in self._taken if place.names}
        for verdict in self._verdicts:
            if verdict.owner and verdict.owner.test.names and not verdict.proof:
                served.update((module, verdict.owner.test.names[-1]) for module in verdict.owner.modules)
        return served


def is_at(owner: Owner, place: Place) -> bool:
    """Tell whether a recording is of the test at a place. A cassette's name has only the innermost class."""
    if owner.cassette is None:
        return place.module in owner.modules and place.names == owner.test.names
    is_beside = owner.cassette.module is None and place.module.is_relative_to(owner.cassette.test_folder)
    return (is_beside or place.module in owner.modules) and place.names[-2:] == owner.test.names


def _find_places(owner: Owner, comparison: Comparison) -> list[Place]:
    """Return where a recording's test was, or else its class, from which an inherited test has its name."""
    tests = [place for place in comparison.gone if is_at(owner, place)]
    in_modules = [place for place in comparison.gone if place.module in owner.modules]
    return tests or [place for place in in_modules if place.names[-1:] == owner.test.names[-2:-1]]


def find_start(owner: Owner, old: Place, root: Path) -> Path:
    """Return the folder where the ids of a recording's tests start."""
    return root if owner.cassette else old.module.parents[owner.test.file.count("/")]
