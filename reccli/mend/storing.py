"""Turns adoptions into changes of files."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from reccli.errors import ReccliError
from reccli.model import Json
from reccli.model.changes import Create, FileChange, Rename, fingerprint
from reccli.recording import writing
from reccli.recording.reading import Recording
from reccli.requests.explanation import Explanation
from reccli.requests.nearest import RecordedTurn
from reccli.rewrite.planning import path_beside, plan_edit
from reccli.wire.patches import Edit, Patch, Put, gather


@dataclass(frozen=True, eq=False)
class Adoption:
    """A request to store in a recorded turn, whose reply stays."""

    turn: RecordedTurn
    reason: Explanation  # of the request itself, or of the miss that a guess goes by
    body: Json
    text: str | None = None  # the body's exact spelling, where the recorder needs that
    method: str | None = None  # these two are None if they stay
    url: str | None = None
    is_guess: bool = False  # no test has sent it yet
    keeps_old_file: bool = False  # where a file is named by its request

    @property
    def place(self) -> int:
        """The position that the exchange is to have in its file."""
        if not self.is_guess and self.reason.is_displaced and self.reason.sent.position is not None:
            return self.reason.sent.position
        return self.turn.position

    @property
    def note(self) -> str:
        return f"{self.reason.cause} (a guess at a later turn)" if self.is_guess else self.reason.cause


class Storage(NamedTuple):
    """The changes that store some adoptions of one recording."""

    recording: Recording
    adoptions: Sequence[Adoption]
    changes: Sequence[FileChange]


def plan_storage(adoptions: Sequence[Adoption]) -> list[Storage]:
    planned = []
    by_cassette: dict[Recording, list[Adoption]] = {}
    taken = {os.path.basename(turn.recording.file) for turn in adoptions[0].reason.turns} if adoptions else set()
    for adoption in adoptions:
        recording = adoption.turn.recording
        if not recording.naming:
            by_cassette.setdefault(recording, []).append(adoption)
            continue
        change = _plan_under_new_name(adoption)
        name = os.path.basename(change.new_path)
        if name not in taken:
            planned.append(Storage(recording, [adoption], [change]))
            taken.add(name)
        elif name == os.path.basename(recording.file) and not adoption.is_guess:
            raise ReccliError("its recording is there, but not where the recorder looks; see `reccli check`")
    for recording, its_own in by_cassette.items():
        notes = tuple(dict.fromkeys(adoption.note for adoption in its_own))
        new = _reordered(_rewritten(recording, its_own), its_own)
        planned.append(Storage(recording, its_own, plan_edit(recording, new, notes)))
    return planned


def _rewritten(recording: Recording, adoptions: Sequence[Adoption]) -> Recording:
    return writing.rewrite(recording, {adoption.turn.position: _patch(adoption) for adoption in adoptions})


def _patch(adoption: Adoption) -> Patch:
    stored, container = adoption.turn.located.stored, adoption.turn.recording.container
    body = Put(adoption.body)
    if adoption.text is not None:
        body = Put(adoption.body, adoption.text.encode("utf-8", "surrogateescape"), is_exact=True)
    edits: list[Edit] = [(stored.request_at, body)]
    edits += container.message_form.request_edits(stored.document, adoption.method, adoption.url, adoption.body)
    return gather(edits)


def _reordered(recording: Recording, adoptions: Sequence[Adoption]) -> Recording:
    """Move each adopted exchange to its place. Those that it pushes out take the places that were left, in order."""
    moves = {each.place: each.turn.position for each in adoptions if each.place != each.turn.position}
    if not moves:
        return recording
    moved = set(moves.values())
    moves |= zip(sorted(moved - moves.keys()), sorted(moves.keys() - moved), strict=True)
    return writing.reorder(recording, [moves.get(place, place) for place in range(len(recording.documents))])


def _plan_under_new_name(adoption: Adoption) -> Create | Rename:
    old = adoption.turn.recording
    new = _rewritten(old, [adoption])
    assert new.naming
    name, key = new.naming.right_name, adoption.reason.sent.key
    if key and key not in name and not adoption.is_guess:
        raise ReccliError("the recorder looks for another name than reccli works out for it")
    if adoption.keeps_old_file:
        notes = (adoption.note, "the old one is still read" if adoption.turn.is_needed else "the old one may be read")
        return Create(old.file, fingerprint(old.data), path_beside(old.file, name), new.data, notes)
    return Rename(old.file, fingerprint(old.data), path_beside(old.file, name), new.data, (adoption.note,))
