"""`drop` and `prune --exchanges`: take exchanges out of a file."""

from collections.abc import Collection

from reccli.model.changes import FileChange, Replace, fingerprint
from reccli.recording import lookup_keys, writing
from reccli.recording.reading import Recording


def drop(recording: Recording, numbers: Collection[int]) -> FileChange:
    positions = {recording.pick(number)[0].position for number in numbers}
    listed = ", ".join(map(str, sorted(set(numbers))))
    notes = (f"dropped {'exchanges' if len(positions) > 1 else 'exchange'} {listed}",)
    shorter = lookup_keys.renumber(recording, writing.remove(recording, positions))
    return Replace(recording.file, fingerprint(recording.data), shorter.data, notes)
