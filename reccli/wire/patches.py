"""Patches, which describe changes to a tree of values in a form that each syntax can follow through its own text.

A patch is `Put(value)`, `REMOVE`, `RenameKey`, `Repeat`, or a dict of patches for the children. List indices refer to
the unpatched list, and indices past its end append.
"""

from collections.abc import Container, Iterable, Iterator
from enum import Enum
from typing import Any, NamedTuple, TypeAlias

from reccli.model import Json, Location


class Put(NamedTuple):
    value: Json
    data: bytes | None = None  # for a whole body: the bytes that are to hold the value
    is_exact: bool = False  # those bytes are wanted even where a smaller change would give the same value


class RenameKey(NamedTuple):
    """Gives a member of an object another key, and keeps its place among the others."""

    key: str
    patch: "Patch"  # of its value


class Repeat(NamedTuple):
    """Puts copies of a list's item right after it."""

    copies: int


class Removal(Enum):
    REMOVE = "remove"


REMOVE = Removal.REMOVE

Patch: TypeAlias = Put | RenameKey | Repeat | Removal | dict[Any, "Patch"]
Edit: TypeAlias = tuple[Location, Patch]


def gather(edits: Iterable[Edit]) -> Patch:
    """Combine many edits into one patch. An edit of a whole value overrides edits inside it."""
    root: dict[Any, Patch] = {}
    for location, patch in edits:
        if patch:
            _add(root, (None, *location), patch)
    return root.get(None, {})


def _add(branch: Patch, location: tuple[Any, ...], patch: Patch) -> None:
    for key in location[:-1]:
        if isinstance(branch, dict):
            branch = branch.setdefault(key, {})
    if isinstance(branch, dict):  # or else an earlier edit has changed a whole value around this one
        _merge(branch, {location[-1]: patch})


def nested(location: Iterable[Any], patch: Patch) -> Any:
    """Return the patch of a whole tree that applies `patch` at one location."""
    for key in reversed(tuple(location)):
        patch = {key: patch}
    return patch


def _merge(into: dict[Any, Patch], other: dict[Any, Patch]) -> None:
    for key, patch in other.items():
        if not isinstance(patch, dict):
            into[key] = patch
        elif patch and isinstance(present := into.setdefault(key, {}), dict):
            _merge(present, patch)


def apply(value: Json, patch: Patch) -> Json:
    """Return a value with a patch applied.

    The original is left alone, and shares its untouched parts with the result.
    """
    if isinstance(patch, Put):
        return patch.value
    if isinstance(patch, RenameKey):
        return apply(value, patch.patch)
    if patch is REMOVE:
        return None
    if not patch or isinstance(patch, Repeat):
        return value
    patched, new_keys = dict(children(value)), {}
    for key, change in patch.items():
        if change is REMOVE:
            patched.pop(key, None)
            continue
        patched[key] = apply(patched.get(key), change)
        if isinstance(change, RenameKey):
            new_keys[key] = change.key
    if isinstance(value, list):
        return _with_repeats(patched, patch)
    if new_keys:
        return {new_keys.get(key, key): item for key, item in patched.items()}
    return patched


def _with_repeats(items: dict[int, Json], patch: dict[Any, Patch]) -> list[Json]:
    found = []
    for index, item in items.items():
        found.append(item)
        if isinstance(change := patch.get(index), Repeat):
            found += [item] * change.copies
    return found


def additions(patch: dict[Any, Patch], present: Container[Any]) -> dict[Any, Json]:
    """Return the members that a patch adds to those that are `present`."""
    added = {}
    for key, change in patch.items():
        if key not in present and change is not REMOVE:
            added[key] = apply({}, change)
    return added


def identical(a: Json, b: Json) -> bool:
    """Tell whether two values would be stored alike.

    Unlike with `==`, 1, 1.0 and true differ, and NaN equals itself.
    """
    if a is b:
        return True
    if type(a) is not type(b):
        return False
    if isinstance(a, dict):
        return a.keys() == b.keys() and all(map(identical, a.values(), map(b.get, a)))
    if isinstance(a, list):
        return len(a) == len(b) and all(map(identical, a, b))
    return bool(a == b or (a != a and b != b))


def children(value: Json) -> Iterable[tuple[Any, Json]]:
    if isinstance(value, dict):
        return value.items()
    if isinstance(value, list):
        return enumerate(value)
    return ()


def walk(value: Json, location: Location = ()) -> Iterator[tuple[Location, Json]]:
    """Yield every value in a tree with its location, parents first."""
    pending = [(location, value)]
    while pending:
        location, value = pending.pop()
        yield location, value
        if isinstance(value, dict | list):
            pending += reversed([((*location, key), child) for key, child in children(value)])


def strings(value: Json, location: Location = ()) -> Iterator[tuple[Location, str]]:
    """Yield every string in a tree that is not empty, with its location. This is much quicker than filtering `walk`."""
    for key, child in children(value):
        if child:
            if type(child) is str:
                yield (*location, key), child
            elif type(child) is dict or type(child) is list:
                yield from strings(child, (*location, key))


def levels(value: Json) -> Iterator[list[Json]]:
    """Yield the objects and lists of a tree, one depth at a time, from the top."""
    level = [value] if isinstance(value, dict | list) else []
    while level:
        yield level
        items: list[Json] = []
        for parent in level:
            items += parent.values() if type(parent) is dict else parent
        level = [item for item in items if type(item) is dict or type(item) is list]


def distinct_keys(value: Json) -> set[str]:
    """Return the keys of all the objects in a tree."""
    keys: set[str] = set()
    for level in levels(value):
        keys.update(*[item for item in level if type(item) is dict])
    return keys


def lookup(value: Json, *location: str | int) -> Json:
    """Return the value at a location, or None if a step on the way is missing or of another type."""
    for key in location:
        if isinstance(value, dict):
            value = value.get(key)
        elif isinstance(value, list) and isinstance(key, int) and -len(value) <= key < len(value):
            value = value[key]
        else:
            return None
    return value
