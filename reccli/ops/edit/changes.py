"""From an edited recording to a change on disk. A Llama Stack file's name has to follow its request."""

import os
from collections.abc import Iterable

from reccli.containers import llama_stack
from reccli.containers.llama_stack import keys
from reccli.errors import Refused
from reccli.files.save import Change, fingerprint
from reccli.recording.reading import Recording
from reccli.wire.patches import identical


def is_llama_stack(recording: Recording) -> bool:
    return recording.stored_file.container == llama_stack.NAME


def planned(old: Recording, new: Recording, notes: Iterable[str] = ()) -> list[Change]:
    """No change means no write."""
    if new.stored == old.stored:
        return []
    change = Change(old.file, fingerprint(old.stored), new.stored, notes=tuple(notes))
    if not is_llama_stack(old) or not keys.parse_name(old.file):
        return [change]
    before, after = old.documents[0], new.documents[0]
    if all(identical(before.get(part), after.get(part)) for part in ("request", "test_id")):
        return [change]
    name = keys.right_name(old.file, after)
    if name == keys.right_name(old.file, before) or name == os.path.basename(old.file):
        return [change]
    if not keys.is_named_right(old.file, before):
        return [change._replace(notes=(*change.notes, "not renamed, as its name did not match its request before"))]
    return [change._replace(new_path=_beside(old.file, name), notes=(*change.notes, "its request's key changed"))]


def _beside(path: str, name: str) -> str:
    return os.path.join(os.path.dirname(path), name)


def rekeyed(recording: Recording) -> list[Change]:
    if not is_llama_stack(recording) or keys.is_named_right(recording.file, document := recording.documents[0]):
        return []
    if gap := keys.unstored_part(recording.file, document):
        raise Refused(f"its key covers {gap}, which the file does not store", "Its name may be right, so it stays.")
    new_path = _beside(recording.file, keys.right_name(recording.file, document))
    return [Change(recording.file, fingerprint(recording.stored), new_path=new_path)]
