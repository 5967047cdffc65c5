"""Llama Stack keeps each turn of a test in its own file, so ids that later turns repeat are settled test by test."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from reccli.errors import Damaged, ReccliError, Refused
from reccli.files import find, load
from reccli.files.save import Change
from reccli.ops.edit import normalize
from reccli.ops.edit.changes import is_llama_stack
from reccli.recording.reading import Recording


class Member(NamedTuple):
    path: str
    test_id: str | None


class Family(NamedTuple):
    wanted: list[str]
    others: list[str]  # of the same test and folder, though not asked for
    damaged: ReccliError | None  # a file in the folder whose requests are unknown


def sort_out(level: normalize.Level, recording: Recording) -> Member | list[Change]:
    """A Llama Stack file waits for its family. Any other holds its own later requests, and is done at once."""
    return _member(recording) or normalize.alone(level, recording)


def _member(recording: Recording) -> Member | None:
    return Member(recording.file, recording.stored_file.exchanges[0].test_id) if is_llama_stack(recording) else None


def gather(members: Sequence[Member]) -> list[Family]:
    folders: dict[str, list[Member]] = {}
    for member in members:
        folders.setdefault(os.path.dirname(os.path.normpath(member.path)), []).append(member)
    families: list[Family] = []
    for folder, wanted in folders.items():
        asked = {os.path.basename(member.path) for member in wanted}
        names = [
            name for name in sorted(os.listdir(folder or os.curdir)) if name.endswith(".json") and name not in asked
        ]
        paths = filter(os.path.isfile, (os.path.join(folder, name) for name in names))
        neighbours = list(load.each([find.Target(path, named=False) for path in paths], _member))
        damaged = next((found for found in neighbours if isinstance(found, Damaged)), None)
        by_test = {member.test_id: Family([], [], damaged) for member in wanted}
        for member in wanted:
            by_test[member.test_id].wanted.append(member.path)
        for found in neighbours:
            if isinstance(found, Member) and found.test_id in by_test:
                by_test[found.test_id].others.append(found.path)
        families += by_test.values()
    return families


def normalized(family: Family, level: normalize.Level) -> list[Change]:
    recordings = [load.load(path) for path in sorted([*family.wanted, *family.others])]
    changes = normalize.together(recordings, set(family.wanted), level)
    if family.damaged and any(change.notes for change in changes):
        cause = f"its tool-call ids may be repeated in {family.damaged.file}, which cannot be read"
        raise Refused(cause, "Mend that file first.", file=family.wanted[0])
    return changes
