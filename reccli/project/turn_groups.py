"""Finds the files of one test, where a recorder gives each turn a file. They are read and changed together."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from reccli.containers.protocol import TurnGroup
from reccli.errors import Damaged, ReccliError
from reccli.project import find, load
from reccli.recording.reading import Recording
from reccli.recording.turns import Conversation

Result = TypeVar("Result")


@dataclass(frozen=True)
class TurnFile:
    """A file that holds one turn, and the group that it belongs to."""

    path: str
    group: TurnGroup


@dataclass(frozen=True)
class ConversationFiles:
    """The paths of one test's turns, before they are loaded."""

    damaged: ReccliError | None  # a file in the folder whose test is unknown
    wanted: list[str] = field(default_factory=list)
    others: list[str] = field(default_factory=list)  # of the same test and folder, though not asked for

    def load(self) -> Conversation:
        recordings = [load.load(path) for path in sorted([*self.wanted, *self.others])]
        return Conversation(recordings, frozenset(self.wanted), self.damaged)


def _as_turn_file(recording: Recording) -> TurnFile | None:
    if group := recording.turn_group:
        return TurnFile(recording.file, group)
    return None


def work_or_defer(work: Callable[[Conversation], Result], apart: bool, recording: Recording) -> Result | TurnFile:
    """Run `work` on a file that holds all of its test's turns. Return any other as a `TurnFile`, to be gathered."""
    if not apart and (turn_file := _as_turn_file(recording)):
        return turn_file
    return work(Conversation.from_recording(recording))


def gather(wanted: Sequence[TurnFile]) -> list[ConversationFiles]:
    """Group files by their test, and add to each group the test's files that were not asked for."""
    by_folder: dict[str, list[TurnFile]] = {}
    for file in wanted:
        by_folder.setdefault(file.group.folder, []).append(file)
    conversations = []
    for files in by_folder.values():
        conversations += _gather_in_folder(files)
    return conversations


def _gather_in_folder(wanted: list[TurnFile]) -> list[ConversationFiles]:
    neighbours = list(load.each(_list_neighbours(wanted), _as_turn_file))
    damaged = _first_damaged(neighbours)
    by_group: dict[TurnGroup, ConversationFiles] = {}
    for file in wanted:
        by_group.setdefault(file.group, ConversationFiles(damaged)).wanted.append(file.path)
    for neighbour in neighbours:
        if isinstance(neighbour, TurnFile) and neighbour.group in by_group:
            by_group[neighbour.group].others.append(neighbour.path)
    return list(by_group.values())


def _list_neighbours(wanted: list[TurnFile]) -> list[find.Target]:
    """Return the other files in the folder of the `wanted` ones, except those that plainly name another test."""
    folder, suffix, _ = wanted[0].group
    asked = {os.path.basename(file.path) for file in wanted}
    tests = {file.group.test_id for file in wanted}
    targets = []
    for name in sorted(os.listdir(folder or os.curdir)):
        path = os.path.join(folder, name)
        if name.endswith(suffix) and name not in asked and os.path.isfile(path):
            owner = load.likely_owner(path)
            if owner is None or owner.test_id in tests:
                targets.append(find.Target(path, named=False))
    return targets


def _first_damaged(results: Sequence[object]) -> Damaged | None:
    return next((result for result in results if isinstance(result, Damaged)), None)


def load_around(recording: Recording, matters: Callable[[Recording], bool]) -> Conversation:
    """Return a conversation of this recording and of the other files of its test for which `matters` is true."""
    own_file = _as_turn_file(recording)
    if own_file is None or not own_file.group.test_id:
        return Conversation.from_recording(recording)

    def keep_if_it_matters(other: Recording) -> Recording | None:
        if other.turn_group == own_file.group and matters(other):
            return other
        return None

    results = list(load.each(_list_neighbours([own_file]), keep_if_it_matters, parallel=False))
    others = [result for result in results if isinstance(result, Recording)]
    return Conversation([recording, *others], frozenset([recording.file]), _first_damaged(results))
