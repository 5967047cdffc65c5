"""Keeps the digests that a recorder finds exchanges by in step with an edit, so that replay still finds them."""

from collections.abc import Iterator

from reccli.containers.protocol import LookupKey
from reccli.recording import writing
from reccli.recording.reading import Recording
from reccli.wire.patches import Edit, Put, identical


def renew(old: Recording, new: Recording) -> tuple[Recording, list[str]]:
    """Return the edited recording with a new digest for each changed request, and a note of any that went stale."""
    if len(old.stored.exchanges) != len(new.stored.exchanges):  # exchanges were repeated or taken out, not changed
        return renumber(old, new), []
    edits: list[Edit] = []
    notes = []
    for number, (before, after) in enumerate(zip(old.stored.exchanges, new.stored.exchanges, strict=True)):
        old_key, new_key = before.lookup_key, after.lookup_key
        if not old_key or not new_key or identical(before.document["request"], after.document["request"]):
            continue
        digest = _new_digest(old_key, new_key)
        if digest is None:
            field = old_key.digest.location[-1]
            notes.append(
                f"{old_key.recorder} finds exchange {number} by its {field}, which reccli cannot work out, "
                "so replay may miss it"
            )
        elif digest != new_key.digest.value:
            edits += new_key.digest.write(Put(digest))
    return renumber(old, writing.edit_outside_documents(new, edits)), notes


def _new_digest(old: LookupKey, new: LookupKey) -> str | None:
    """Compute the digest under the setting that explains the old one. Return None if no known setting does."""
    for before, after in zip(old.compute(), new.compute(), strict=True):
        if before == old.digest.value:
            return after
    return None


def renumber(old: Recording, new: Recording) -> Recording:
    """Return the edited recording with no gap or tie in the order of exchanges that share a digest."""
    return writing.edit_outside_documents(new, list(_new_orders(_by_digest(old), _by_digest(new))))


def _by_digest(recording: Recording) -> dict[str, list[LookupKey]]:
    groups: dict[str, list[LookupKey]] = {}
    for stored in recording.stored.exchanges:
        if (key := stored.lookup_key) and type(key.order.value) is int:
            groups.setdefault(str(key.digest.value), []).append(key)
    return groups


def _new_orders(before: dict[str, list[LookupKey]], after: dict[str, list[LookupKey]]) -> Iterator[Edit]:
    for digest, keys in after.items():
        if len(keys) == len(before.get(digest, ())):  # the edit did not touch this group
            continue
        for order, key in enumerate(sorted(keys, key=lambda key: key.order.value)):
            if key.order.value != order:
                yield from key.order.write(Put(order))
