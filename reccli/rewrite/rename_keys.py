"""Renames keys in a recording's documents, for `replace` and `redact`."""

from collections.abc import Mapping

from reccli.model import Json, Location
from reccli.recording import writing
from reccli.recording.reading import Recording
from reccli.wire.patches import Patch, RenameKey, lookup


def rename(recording: Recording, new_keys: Mapping[int, Mapping[Location, str]]) -> Recording:
    """Give some members of each document, by position, their new keys. A key that is already taken is not given."""
    documents = recording.documents
    patches = {position: _plan(documents[position], wanted) for position, wanted in new_keys.items()}
    return writing.rewrite(recording, patches)


def _plan(document: Json, new_keys: Mapping[Location, str]) -> Patch:
    root: dict[Json, Patch] = {}
    taken = set()
    for location in sorted(new_keys, key=len):  # parents first
        *parents, key = location
        new_key, holder = new_keys[location], lookup(document, *parents)
        if not isinstance(holder, dict) or new_key in holder or (*parents, new_key) in taken:
            continue
        taken.add((*parents, new_key))
        patch: Json = root
        for parent in parents:
            patch = patch.setdefault(parent, {})
            if isinstance(patch, RenameKey):
                patch = patch.patch
        patch[key] = RenameKey(new_key, {})
    return root
