"""Where a recorder keeps each turn in a file of its own, the files of one test are read and changed together."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from reccli.errors import Damaged, ReccliError
from reccli.files import find, load
from reccli.recording.conversations import Conversation
from reccli.recording.reading import Recording

Result = TypeVar("Result")


@dataclass(frozen=True)
class Member:
    path: str
    test_id: str | None


@dataclass(frozen=True)
class Group:
    damaged: ReccliError | None  # a file in the folder whose test is unknown
    wanted: list[str] = field(default_factory=list)
    others: list[str] = field(default_factory=list)  # of the same test and folder, though not asked for

    def load(self) -> Conversation:
        recordings = [load.load(path) for path in sorted([*self.wanted, *self.others])]
        return Conversation(recordings, frozenset(self.wanted), self.damaged)


def member(recording: Recording) -> Member | None:
    if not recording.container.keeps_turns_apart:
        return None
    return Member(recording.file, recording.test_id)


def alone_or_member(work: Callable[[Conversation], Result], apart: bool, recording: Recording) -> Result | Member:
    """A file that holds all of its test's turns is done at once. Any other waits for its group."""
    if not apart and (found := member(recording)):
        return found
    return work(Conversation.of(recording))


def gather(members: Sequence[Member]) -> list[Group]:
    by_folder: dict[str, list[Member]] = {}
    for each in members:
        by_folder.setdefault(os.path.dirname(os.path.normpath(each.path)), []).append(each)
    groups = []
    for folder, wanted in by_folder.items():
        groups += _in_folder(folder, wanted)
    return groups


def _in_folder(folder: str, wanted: list[Member]) -> list[Group]:
    neighbours = list(load.each(_neighbours(folder, wanted), member))
    by_test: dict[str | None, Group] = {}
    damaged = _first_damaged(neighbours)
    for each in wanted:
        by_test.setdefault(each.test_id, Group(damaged)).wanted.append(each.path)
    for found in neighbours:
        if isinstance(found, Member) and found.test_id in by_test:
            by_test[found.test_id].others.append(found.path)
    return list(by_test.values())


def _neighbours(folder: str, wanted: list[Member]) -> list[find.Target]:
    """The folder's other files, but for those that plainly name another test."""
    asked = {os.path.basename(each.path) for each in wanted}
    tests = {each.test_id for each in wanted}
    targets = []
    for name in sorted(os.listdir(folder or os.curdir)):
        path = os.path.join(folder, name)
        if name.endswith(".json") and name not in asked and os.path.isfile(path):
            owner = load.likely_owner(path)
            if owner is None or owner.test_id in tests:
                targets.append(find.Target(path, named=False))
    return targets


def _first_damaged(results: Sequence[object]) -> Damaged | None:
    return next((result for result in results if isinstance(result, Damaged)), None)


def around(recording: Recording, matters: Callable[[Recording], bool]) -> Conversation:
    """This very object, and those other turns of its test that matter."""
    found = member(recording)
    if found is None or not found.test_id:
        return Conversation.of(recording)

    def if_it_matters(other: Recording) -> Recording | None:
        return other if member(other) and other.test_id == recording.test_id and matters(other) else None

    neighbours = _neighbours(os.path.dirname(os.path.normpath(found.path)), [found])
    results = list(load.each(neighbours, if_it_matters, parallel=False))
    others = [result for result in results if isinstance(result, Recording)]
    return Conversation([recording, *others], frozenset([found.path]), _first_damaged(results))
