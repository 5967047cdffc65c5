"""Differences between structured values, through deepdiff."""

from collections.abc import Iterator
from typing import NamedTuple

from reccli.model import Json, Location
from reccli.wire.patches import children, identical


class Difference(NamedTuple):
    location: Location
    a: Json
    b: Json
    only: str | None = None  # "a" or "b" if the other side lacks it
    measures: dict[str, float | None] | None = None


def changes(location: Location, a: Json, b: Json, tolerance: float) -> Iterator[Difference]:
    if identical(a, b):
        return
    if type(a) is not type(b) or not isinstance(a, dict | list):
        if not _close(a, b, tolerance):
            yield Difference(location, a, b)
        return
    from deepdiff import DeepDiff

    found = DeepDiff(
        *_without_common(a, b),
        view="tree",
        ignore_private_variables=False,  # or it would never look inside `__data__`
        threshold_to_diff_deeper=0,
        zip_ordered_iterables=True,
    )
    order = {key: position for position, (key, _) in enumerate(children(a))}
    levels = [(tuple(level.path(output_format="list")), kind, level) for kind in found for level in found[kind]]
    for path, kind, level in sorted(levels, key=lambda item: (order.get(item[0][0], len(order)), _sortable(item[0]))):
        if kind.endswith("_added"):
            yield Difference((*location, *path), None, level.t2, "b")
        elif kind.endswith("_removed"):
            yield Difference((*location, *path), level.t1, None, "a")
        elif not _close(level.t1, level.t2, tolerance):  # deepdiff's own slack would also blur large integers
            yield Difference((*location, *path), level.t1, level.t2)


def _sortable(path: Location) -> list[str]:
    return [f"{key:012}" if isinstance(key, int) else key for key in path]


def _without_common(a: Json, b: Json) -> tuple[Json, Json]:
    """Drop what both have, since deepdiff is a thousand times slower than `==` at finding nothing."""
    if isinstance(a, list) and isinstance(b, list):  # as dicts, so that the indices survive
        a, b = dict(enumerate(a)), dict(enumerate(b))
    if not (isinstance(a, dict) and isinstance(b, dict)):
        return a, b
    left, right = dict(a), dict(b)
    for key in a.keys() & b.keys():
        if identical(a[key], b[key]):
            del left[key], right[key]
        else:
            left[key], right[key] = _without_common(a[key], b[key])
    return left, right


def _close(a: Json, b: Json, tolerance: float) -> bool:
    if type(a) not in (int, float) or type(b) not in (int, float):
        return False
    try:
        return bool(a == b or abs(a - b) <= tolerance)
    except OverflowError:
        return False
