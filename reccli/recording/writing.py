"""The one write path: edits of documents become new bytes, which are read back and compared with the intent."""

from collections.abc import Mapping

from reccli.errors import Damaged, NotARecording, Refused, about
from reccli.model import Json
from reccli.recording import reading
from reccli.recording.reading import Recording
from reccli.wire.json_patch import refine
from reccli.wire.patches import REMOVE, Patch, apply, gather, identical

_UNTOUCHED = "The file was left as it is."


def rewrite(recording: Recording, patches: Mapping[int, Patch]) -> Recording:
    """The recording with its documents patched, by position. If nothing changes, the very same object."""
    with about(recording.file):
        captures = recording.stored_file.exchanges
        changes = {i: change for i, patch in patches.items() if (change := refine(captures[i].document, patch))}
        if REMOVE in changes.values():
            raise Refused("a whole exchange cannot be removed", "Address something inside it.")
        stored_patch = gather(edit for i, change in changes.items() for edit in captures[i].write(change))
        if not stored_patch:
            return recording
        recording.check_writable()
        rewritten = reread(recording, recording.stored_file.store(stored_patch))
        intended = [apply(capture.document, changes.get(i, {})) for i, capture in enumerate(captures)]
        if rewritten.stored_file.container != recording.stored_file.container or not holds(rewritten, intended):
            raise Refused("this edit cannot be stored exactly: the file would read back differently", _UNTOUCHED)
        return rewritten


def reread(recording: Recording, plain: bytes) -> Recording:
    """The recording that new content would make, in the old one's encoding."""
    try:
        return reading.read(recording.file, recording.decoded.restore(plain))
    except (Damaged, NotARecording, UnicodeError) as error:
        cause = getattr(error, "cause", "it cannot be encoded")
        raise Refused(f"after this edit the file would not be readable ({cause})", _UNTOUCHED) from None


def holds(recording: Recording, intended: list[Json]) -> bool:
    captures = recording.stored_file.exchanges
    return len(captures) == len(intended) and all(
        identical(*map(capture.comparable, (capture.document, document)))
        if capture.comparable
        else identical(capture.document, document)
        for capture, document in zip(captures, intended, strict=True)
    )
