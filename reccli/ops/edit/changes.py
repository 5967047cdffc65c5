"""From an edited recording to a change on disk. Where a file is named after its request, the name follows the edit."""

import os
from collections.abc import Iterable

from reccli.containers.protocol import NameState
from reccli.errors import Refused
from reccli.model.changes import FileChange, Rename, Replace, fingerprint
from reccli.recording.reading import Recording
from reccli.wire.patches import identical


def planned(old: Recording, new: Recording, notes: Iterable[str] = ()) -> list[FileChange]:
    """No change means no write."""
    if new.data == old.data:
        return []
    notes = tuple(notes)
    if not _has_another_request(old, new) or not old.naming or not new.naming:
        return [Replace(old.file, fingerprint(old.data), new.data, notes)]
    is_key_kept = new.naming.right_name == old.naming.right_name or new.naming.state is NameState.RIGHT
    if is_key_kept or old.naming.state is NameState.NOT_A_KEY:
        return [Replace(old.file, fingerprint(old.data), new.data, notes)]
    if old.naming.state is not NameState.RIGHT:
        notes = (*notes, "not renamed, as its name did not match its request before")
        return [Replace(old.file, fingerprint(old.data), new.data, notes)]
    new_path = beside(old.file, new.naming.right_name)
    return [Rename(old.file, fingerprint(old.data), new_path, new.data, (*notes, "its request's key changed"))]


def _has_another_request(old: Recording, new: Recording) -> bool:
    before = [document.get("request") for document in old.documents]
    after = [document.get("request") for document in new.documents]
    return old.test_id != new.test_id or not identical(before, after)


def beside(path: str, name: str) -> str:
    return os.path.join(os.path.dirname(path), name)


def rekeyed(recording: Recording) -> list[FileChange]:
    naming = recording.naming
    if naming is None or naming.state is NameState.RIGHT:
        return []
    if naming.state is NameState.UNCONFIRMED:
        raise Refused(naming.explanation, "Its name may be right, so it stays.")
    return [Rename(recording.file, fingerprint(recording.data), beside(recording.file, naming.right_name))]
