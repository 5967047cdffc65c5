"""Turns an edited recording into changes on disk.

File names and lookup keys that depend on the request follow the edit.
"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from reccli.containers.protocol import NameState, Naming
from reccli.errors import Refused
from reccli.model.changes import Create, FileChange, Rename, Replace, destination, fingerprint
from reccli.recording import lookup_keys
from reccli.recording.reading import Recording
from reccli.wire.patches import identical


class CheckedPlan(NamedTuple):
    """The plan of an edit that has searched its own result."""

    changes: list[FileChange]
    leftovers: list[str]  # a message for each file in which the job is not complete


def with_leftover(recording: Recording, changes: list[FileChange], message: str) -> CheckedPlan:
    """Return a plan with a message about its file, under the name that the file will have."""
    renamed = next((destination(change) for change in changes if change.path == recording.file), None)
    return CheckedPlan(changes, [f"{renamed or recording.file}: {message}"])


def plan_edit(
    old: Recording, new: Recording, notes: Sequence[str] = (), *, keep_keys: bool = False
) -> list[FileChange]:
    """Return the changes that turn the files of one recording into those of its edited form, if they differ.

    With `keep_keys`, the digests stored in the file stay, since tests will go on sending the requests as they were.
    """
    if new is old:
        return []
    if not keep_keys:
        new, stale = lookup_keys.renew(old, new)
        notes = [*notes, *stale]
    return [*_plan_main_file(old, new, notes), *plan_bodies(old, new, notes)]


def changes_only_in_place(recording: Recording) -> bool:
    """Tell whether any edit of a recording changes that one file, under the name that it has."""
    return not (recording.naming or recording.attached or recording.stored.read_only)


def foresee_edit(recording: Recording, notes: Sequence[str] = ()) -> list[FileChange]:
    """Return a change that only says that a file would be edited. `--check` needs no more, and is twice as fast so."""
    return [Replace(recording.file, fingerprint(recording.data), recording.data, tuple(notes))]


def _plan_main_file(old: Recording, new: Recording, notes: Sequence[str]) -> list[FileChange]:
    if new.data == old.data:
        return []
    in_place = Replace(old.file, fingerprint(old.data), new.data, tuple(notes))
    if not _has_another_request(old, new) or not old.naming or old.naming.state is NameState.NOT_A_KEY:
        return [in_place]
    if old.naming.state is not NameState.RIGHT:
        if _is_still_misnamed(old.naming, new.naming):
            return [replace(in_place, notes=(*notes, "not renamed, as its name did not match its request before"))]
        return [in_place]
    name = old.container.file_naming.name_after(old.file, old.documents[0], new.documents[0])
    if name is None or name == os.path.basename(old.file):
        return [in_place]
    notes = (*notes, "its request's key changed")
    return [Rename(old.file, in_place.fingerprint, path_beside(old.file, name), new.data, notes)]


def _is_still_misnamed(old: Naming, new: Naming | None) -> bool:
    if new is None or new.state is NameState.RIGHT:
        return False
    return new.right_name != old.right_name or new.state is NameState.UNCONFIRMED


def plan_bodies(old: Recording, new: Recording, notes: Sequence[str]) -> Iterator[FileChange]:
    """Yield the changes to a recording's body files.

    A file that is named by its content replaces the one that is no longer needed.
    """
    unneeded = [name for name in old.attached if name not in new.attached]
    for name, data in new.attached.items():
        path = old.path_beside(name)
        if name in old.attached:
            if data != old.attached[name]:
                yield Replace(path, fingerprint(old.attached[name]), data, tuple(notes))
        elif unneeded:
            before = unneeded.pop(0)
            yield Rename(old.path_beside(before), fingerprint(old.attached[before]), path, data)
        else:
            yield Create(old.file, fingerprint(old.data), path, data)


def _has_another_request(old: Recording, new: Recording) -> bool:
    before = [document.get("request") for document in old.documents]
    after = [document.get("request") for document in new.documents]
    return old.test_id != new.test_id or not identical(before, after)


def path_beside(path: str, name: str) -> str:
    return os.path.join(os.path.dirname(path), name)


def plan_variant(old: Recording, new: Recording, path: str, notes: Sequence[str] = ()) -> list[FileChange]:
    """Plan saving the edited recording as a new file, leaving the original."""
    if new.attached != old.attached:
        raise Refused("its body is in a second file, which a variant would share", "Copy both first.", file=old.file)
    new, stale = lookup_keys.renew(old, new)
    return [Create(old.file, fingerprint(old.data), path, new.data, (*notes, *stale))]
