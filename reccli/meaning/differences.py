"""Finds the differences between two structured values, using deepdiff."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest

from reccli.model import Json, Location
from reccli.wire import json_text
from reccli.wire.patches import children, identical
from reccli.wire.splices import changed_ranges

_KEYS_AT_ONCE = 1000  # deepdiff keeps kilobytes for each difference, and two long streams have one in every chunk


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
    if not _are_alike_collections(a, b):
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


def _are_alike_collections(a: Json, b: Json) -> bool:
    return type(a) is type(b) and isinstance(a, dict | list)


def _without_equal_items(a: Json, b: Json) -> tuple[Json, Json]:
    left, right = dict(children(a)), dict(children(b))  # a list's items keep their indices
    for key in left.keys() & right.keys():
        if identical(left[key], right[key]):
            del left[key], right[key]
    return left, right


def _without_equal_parts(a: Json, b: Json) -> tuple[Json, Json]:
    """Return two values without what they share, since deepdiff is a thousand times slower at finding nothing."""
    if not _are_alike_collections(a, b):
        return a, b
    left, right = _without_equal_items(a, b)
    for key in left.keys() & right.keys():
        left[key], right[key] = _without_equal_parts(left[key], right[key])
    return left, right


def _deep_differences(a: Json, b: Json) -> Iterator[Difference]:
    way: Location = ()  # down to where the differences are, as deepdiff's time grows with the cube of the depth
    a, b = _without_equal_items(a, b)
    while len(nested := [key for key in a if key in b and _are_alike_collections(a[key], b[key])]) == 1:
        inner = _without_equal_items(a.pop(nested[0]), b.pop(nested[0]))
        yield from _in_batches(way, a, b)
        way, (a, b) = (*way, nested[0]), inner
    yield from _in_batches(way, a, b)


def _in_batches(way: Location, a: Json, b: Json) -> Iterator[Difference]:
    keys = list(a | b)
    for start in range(0, len(keys), _KEYS_AT_ONCE):
        some = keys[start : start + _KEYS_AT_ONCE]
        left, right = ({key: side[key] for key in some if key in side} for side in (a, b))
        yield from _ask_deepdiff(way, *_without_equal_parts(left, right))


def _ask_deepdiff(way: Location, a: Json, b: Json) -> Iterator[Difference]:
    from deepdiff import DeepDiff

    found = DeepDiff(
        a,
        b,
        view="tree",
        ignore_private_variables=False,  # or it would never look inside `__data__`
        threshold_to_diff_deeper=0,
    )
    for kind, levels in found.items():
        for level in levels:
            path = (*way, *level.path(output_format="list"))
            if kind.endswith("_added"):
                yield added(path, level.t2)
            elif kind.endswith("_removed"):
                yield removed(path, level.t1)
            else:
                yield Difference(path, level.t1, level.t2)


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
