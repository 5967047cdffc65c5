"""Finds the differences between two structured values, using deepdiff."""

import gc
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

from reccli.model import Json, Location
from reccli.wire import json_text
from reccli.wire.patches import children, identical
from reccli.wire.splices import changed_ranges

_SLICE = 1000  # items of a list; deepdiff's memory grows with all that it is given at once


class _LongLists(NamedTuple):
    location: Location
    a: list[Json]
    b: list[Json]


@dataclass(frozen=True)
class Difference:
    location: Location
    a: Json
    b: Json
    only: str | None = None  # "a" or "b" if the other side lacks it
    measures: dict[str, float | None] | None = None


def removed(location: Location, value: Json) -> Difference:
    return Difference(location, value, None, "a")


def added(location: Location, value: Json) -> Difference:
    return Difference(location, None, value, "b")


def compare_values(location: Location, a: Json, b: Json, tolerance: float) -> Iterator[Difference]:
    if identical(a, b):
        return
    if type(a) is not type(b) or not isinstance(a, dict | list):
        if not is_close(a, b, tolerance):
            yield Difference(location, a, b)
        return
    order = {key: position for position, (key, _) in enumerate(children(a))}

    def in_document_order(found: Difference) -> tuple[int, list[str]]:
        steps = [f"{key:012}" if isinstance(key, int) else key for key in found.location]
        return order.get(found.location[0], len(order)), steps

    for found in sorted(_deep_differences(a, b), key=in_document_order):
        if found.only or not is_close(found.a, found.b, tolerance):  # deepdiff's own slack would blur large integers
            yield Difference((*location, *found.location), found.a, found.b, found.only)


def _deep_differences(a: Json, b: Json, location: Location = ()) -> Iterator[Difference]:
    set_aside: list[_LongLists] = []
    rest_of_a, rest_of_b = _without_common(a, b, location, set_aside)
    yield from _by_deepdiff(rest_of_a, rest_of_b, location)
    for lists in set_aside:
        yield from _in_slices(lists)


def _in_slices(lists: _LongLists) -> Iterator[Difference]:
    for start in range(0, max(len(lists.a), len(lists.b)), _SLICE):
        a = dict(enumerate(lists.a[start : start + _SLICE], start))
        b = dict(enumerate(lists.b[start : start + _SLICE], start))
        yield from _deep_differences(a, b, lists.location)
        gc.collect(0)  # deepdiff leaves its working in cycles, which would pile up


def _by_deepdiff(a: Json, b: Json, location: Location) -> Iterator[Difference]:
    from deepdiff import DeepDiff

    # deepdiff's time grows with the square of the depth, so go down alone while there is only one way.
    while isinstance(a, dict) and isinstance(b, dict) and len(a) == 1 and a.keys() == b.keys():
        (key,) = a
        location, a, b = (*location, key), a[key], b[key]
    found = DeepDiff(
        a,
        b,
        view="tree",
        ignore_private_variables=False,  # or it would never look inside `__data__`
        threshold_to_diff_deeper=0,
        zip_ordered_iterables=True,
    )
    for kind, levels in found.items():
        for level in levels:
            path = (*location, *level.path(output_format="list"))
            if kind.endswith("_added"):
                yield added(path, level.t2)
            elif kind.endswith("_removed"):
                yield removed(path, level.t1)
            else:
                yield Difference(path, level.t1, level.t2)


def _without_common(a: Json, b: Json, location: Location, set_aside: list[_LongLists]) -> tuple[Json, Json]:
    """Return two values without what they share, and set long lists aside to be compared in slices.

    deepdiff is a thousand times slower than `==` at finding nothing.
    """
    if isinstance(a, list) and isinstance(b, list):
        if min(len(a), len(b)) > _SLICE:
            set_aside.append(_LongLists(location, a, b))
            return {}, {}
        a, b = dict(enumerate(a)), dict(enumerate(b))  # so that the indices survive
    if not (isinstance(a, dict) and isinstance(b, dict)):
        return a, b
    left, right = dict(a), dict(b)
    for key in a.keys() & b.keys():
        if identical(a[key], b[key]):
            del left[key], right[key]
        else:
            left[key], right[key] = _without_common(a[key], b[key], (*location, key), set_aside)
    return left, right


def compare_aligned(location: Location, a: list[Json], b: list[Json], tolerance: float) -> Iterator[Difference]:
    """Yield the differences between two lists after aligning them, so that one added item is one difference."""
    return align(location, a, b, partial(compare_values, tolerance=tolerance))


def align(
    location: Location, a: list[Json], b: list[Json], compare: Callable[[Location, Json, Json], Iterator[Difference]]
) -> Iterator[Difference]:
    if identical(a, b):
        return
    for start, end, other_start, other_end in changed_ranges(_as_lines(a), _as_lines(b)):
        for i, j in zip_longest(range(start, end), range(other_start, other_end)):
            if i is None:
                yield added((*location, j), b[j])
            elif j is None:
                yield removed((*location, i), a[i])
            elif _is_call(a[i]) and _is_call(b[j]) and a[i]["name"] != b[j]["name"]:
                yield Difference((*location, i), a[i], b[j])
            else:
                yield from compare((*location, i), a[i], b[j])


def compare_parameters(a: dict[str, Json], b: dict[str, Json], tolerance: float) -> Iterator[Difference]:
    a, b = dict(a), dict(b)
    if isinstance(a.get("tools"), list) and isinstance(b.get("tools"), list):
        yield from compare_aligned(("parameters", "tools"), a.pop("tools"), b.pop("tools"), tolerance)
    yield from compare_values(("parameters",), a, b, tolerance)


def _as_lines(items: list[Json]) -> list[str]:
    return [json_text.readable(item, sort_keys=True) for item in items]


def _is_call(item: Json) -> bool:
    return isinstance(item, dict) and "name" in item and "arguments" in item


def is_close(a: Json, b: Json, tolerance: float) -> bool:
    if type(a) not in (int, float) or type(b) not in (int, float):
        return False
    try:
        return bool(a == b or abs(a - b) <= tolerance)
    except OverflowError:
        return False
