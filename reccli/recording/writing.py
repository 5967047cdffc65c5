"""The one path by which recordings are edited.

Patches of documents become new bytes, which are read back and compared with the intent.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from reccli.containers.protocol import ATTACHED
from reccli.errors import Damaged, NotARecording, Refused, about
from reccli.model import Json
from reccli.recording import reading
from reccli.recording.reading import Recording
from reccli.wire.json_patch import refine
from reccli.wire.patches import REMOVE, Edit, Patch, Put, Repeat, apply, gather, identical, lookup, nested
from reccli.wire.splices import splice

UNTOUCHED = "The file was left as it is."


def rewrite(recording: Recording, patches: Mapping[int, Patch]) -> Recording:
    """Return the recording with its documents patched, by position.

    If nothing changes, the very same object is returned.
    """
    with about(recording.file):
        edits: list[Edit] = []
        changes = {}
        for position, patch in patches.items():
            stored = recording.stored.exchanges[position]
            changes[position] = refine(stored.document, patch)
            if changes[position] is REMOVE:
                raise Refused("a whole exchange cannot be removed", "Address something inside it.")
            if changes[position]:
                edits += stored.write(changes[position])
        intended = (apply(document, changes.get(position, {})) for position, document in enumerate(recording.documents))
        return _stored(recording, edits, intended)


def remove(recording: Recording, positions: Collection[int]) -> Recording:
    """Return the recording without the stored exchanges at some positions."""
    with about(recording.file):
        edits: list[Edit] = []
        intended = []
        for position, stored in enumerate(recording.stored.exchanges):
            if position not in positions:
                intended.append(stored.document)
            elif not stored.entries:
                raise Refused("its exchange is the whole file", "Delete the file instead.")
            else:
                edits += [(entry.location, REMOVE) for entry in stored.entries]
        if not intended:
            raise Refused("no exchange would be left", "Delete the file instead.")
        intended[0] = apply(intended[0], gather(_handed_on(recording, positions)))
        return _stored(recording, edits, intended)


def repeat(recording: Recording, position: int, copies: int) -> Recording:
    """Return the recording with copies of a stored exchange right after it."""
    with about(recording.file):
        stored, documents = recording.stored.exchanges[position], recording.documents
        if not stored.entries:
            raise Refused("its exchange is the whole file, which has no room for another")
        copy = apply(stored.document, gather((location, REMOVE) for location in stored.of_whole_file))
        intended = [*documents[: position + 1], *[copy] * copies, *documents[position + 1 :]]
        return _stored(recording, [(entry.location, Repeat(copies)) for entry in stored.entries], intended)


def reorder(recording: Recording, order: Sequence[int]) -> Recording:
    """Return the recording with its exchanges in another order, which is given by their present positions."""
    with about(recording.file):
        exchanges, edits = recording.stored.exchanges, list[Edit]()
        for stored, moved in zip(exchanges, (exchanges[position] for position in order), strict=True):
            if moved is not stored:
                for place, entry in zip(stored.entries, moved.entries, strict=True):
                    edits.append((place.location, refine(place.value, Put(entry.value))))
        return _stored(recording, edits, (exchanges[position].document for position in order))


def _handed_on(recording: Recording, removed: Collection[int]) -> Iterator[Edit]:
    """Yield the edits that give the first remaining exchange what the removed ones held for the whole file."""
    for position in removed:
        stored = recording.stored.exchanges[position]
        for location in stored.of_whole_file:
            yield location, Put(lookup(stored.document, *location))


def edit_outside_documents(recording: Recording, edits: Sequence[Edit]) -> Recording:
    """Return the recording with edits made to the recorder's own fields. Every document must read back as it was."""
    with about(recording.file):
        return _stored(recording, edits, recording.documents)


def _stored(recording: Recording, edits: Sequence[Edit], intended: Iterable[Json]) -> Recording:
    """Make edits in a file, and refuse the result unless it reads back as the `intended` documents.

    Those are worked out last, since reading a large file back takes the most memory.
    """
    edits = [(location, patch) for location, patch in edits if patch]
    if not edits:
        return recording
    recording.check_writable()
    in_the_file, bodies = [], {}
    for location, patch in edits:
        if location[:1] == (ATTACHED,):
            bodies[str(location[1])] = apply(None, patch)
        else:
            in_the_file.append((location, patch))
    rewritten = reread(recording, _patched(recording, in_the_file), bodies)
    if rewritten.container.name != recording.container.name or not holds(rewritten, list(intended)):
        raise Refused("this edit cannot be stored exactly: the file would read back differently", UNTOUCHED)
    return rewritten


def _patched(recording: Recording, edits: Sequence[Edit]) -> bytes:
    patch = nested(*edits[0]) if len(edits) == 1 else gather(edits)  # which would copy it
    if not patch:
        return recording.decoded.data
    return recording.stored.store(patch)


def reread(recording: Recording, plain: bytes, bodies: Mapping[str, bytes] = {}) -> Recording:
    """Return the recording that new content would make, saved in the old recording's encoding."""
    beside = {**recording.attached, **bodies}.get
    try:
        return reading.read(recording.file, recording.decoded.restore(plain), beside=beside)
    except (Damaged, NotARecording) as error:
        raise Refused(f"after this edit the file would not be readable ({error.cause})", UNTOUCHED) from None
    except UnicodeError:
        raise Refused("the new text cannot be written in the file's encoding", UNTOUCHED) from None


def holds(recording: Recording, intended: list[Json]) -> bool:
    exchanges = recording.stored.exchanges
    if len(exchanges) != len(intended):
        return False
    for stored, document in zip(exchanges, intended, strict=True):
        found = stored.document
        if stored.comparable:
            found, document = stored.comparable(found), stored.comparable(document)
        if not identical(found, document):
            return False
    return True


def mask_outside_documents(recording: Recording, ranges: Iterable[tuple[int, int]]) -> Recording | None:
    """Return the recording with some ranges of its bytes written over by `X`, or None if that changes a document."""
    masks = [(start, end, b"X" * (end - start)) for start, end in ranges]
    try:
        masked = reread(recording, splice(recording.decoded.data, masks))
    except Refused:
        return None
    return masked if holds(masked, recording.documents) else None
