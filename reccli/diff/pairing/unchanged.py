"""Sets aside the files that two folders share byte for byte. Each is read once, and in parallel, only to be counted."""

from typing import NamedTuple

from reccli.diff.file_sets import DiskFile, FileSet
from reccli.errors import NotARecording, ReccliError
from reccli.project import workers


class Remainder(NamedTuple):
    a: FileSet
    b: FileSet
    identical: int  # the pairs in the files that were set aside


def set_aside(a: FileSet, b: FileSet) -> Remainder:
    twins = {}
    for name, x in a.items():
        if isinstance(x, DiskFile) and isinstance(y := b.get(name), DiskFile) and not x.named:
            twins[name] = x, y
    counts = workers.map_in_order(_count_identical, list(twins.values()), [x.label for x, _ in twins.values()])
    settled = {name: count for name, count in zip(twins, counts, strict=True) if count is not None}
    a, b = ({name: file for name, file in files.items() if name not in settled} for files in (a, b))
    return Remainder(a, b, sum(settled.values()))


def _count_identical(twins: tuple[DiskFile, DiskFile]) -> int | None:
    """Return the number of exchanges in two equal files, or None if there is more to say of them than that."""
    try:
        data = twins[0].data()
        if data != twins[1].data():
            return None
        recording = twins[0].parse(data)
        if recording.attached or any(exchange.problems for exchange in recording.exchanges):
            return None
    except ReccliError as error:
        return 0 if type(error) is NotARecording else None
    return len(recording.exchanges)
