"""From an edited recording to a change on disk. Where a file is named after its request, the name follows the edit."""

import os
from collections.abc import Sequence
from dataclasses import replace

from reccli.containers.protocol import NameState
from reccli.model.changes import Create, FileChange, Rename, Replace, fingerprint
from reccli.recording.reading import Recording
from reccli.wire.patches import identical


def planned(old: Recording, new: Recording, notes: Sequence[str] = ()) -> list[FileChange]:
    """No change means no write."""
    if new.data == old.data:
        return []
    in_place = Replace(old.file, fingerprint(old.data), new.data, tuple(notes))
    if not _has_another_request(old, new) or not old.naming or old.naming.state is NameState.NOT_A_KEY:
        return [in_place]
    if old.naming.state is not NameState.RIGHT:
        if new.naming and new.naming.state is not NameState.RIGHT and new.naming.right_name != old.naming.right_name:
            return [replace(in_place, notes=(*notes, "not renamed, as its name did not match its request before"))]
        return [in_place]
    name = old.container.name_after(old.file, old.documents[0], new.documents[0])
    if name is None or name == os.path.basename(old.file):
        return [in_place]
    return [
        Rename(old.file, in_place.fingerprint, beside(old.file, name), new.data, (*notes, "its request's key changed"))
    ]


def _has_another_request(old: Recording, new: Recording) -> bool:
    before = [document.get("request") for document in old.documents]
    after = [document.get("request") for document in new.documents]
    return old.test_id != new.test_id or not identical(before, after)


def beside(path: str, name: str) -> str:
    return os.path.join(os.path.dirname(path), name)


def variant(old: Recording, new: Recording, path: str, notes: Sequence[str] = ()) -> list[FileChange]:
    """The edited recording as another file."""
    return [Create(old.file, fingerprint(old.data), path, new.data, tuple(notes))]
