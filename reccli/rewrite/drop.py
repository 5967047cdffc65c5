"""`drop` and `prune --exchanges`: take exchanges out of a file."""

from collections.abc import Collection
from typing import NamedTuple

from reccli.model.changes import Delete, Replace, fingerprint
from reccli.recording import lookup_keys, writing
from reccli.recording.reading import Recording


class DropPlan(NamedTuple):
    change: Replace
    bodies: list[Delete]  # the body files that the rest of the recording does not name


def drop(recording: Recording, numbers: Collection[int]) -> DropPlan:
    positions = {recording.pick(number)[0].position for number in numbers}
    shorter = lookup_keys.renumber(recording, writing.remove(recording, positions))
    listed = ", ".join(map(str, sorted(set(numbers))))
    notes = (f"dropped {'exchanges' if len(positions) > 1 else 'exchange'} {listed}",)
    bodies = []
    for name, data in recording.attached.items():
        if name not in shorter.attached:
            bodies.append(Delete(recording.path_beside(name), fingerprint(data), ("the body of a dropped exchange",)))
    return DropPlan(Replace(recording.file, fingerprint(recording.data), shorter.data, notes), bodies)
