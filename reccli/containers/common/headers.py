"""Reads and writes headers, however a recorder stores them.

They are read as a dict from each name to its value, or to a list if the name repeats.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from reccli.errors import Refused
from reccli.model import Json
from reccli.wire import json_text
from reccli.wire.json_patch import refine
from reccli.wire.nodes import Node
from reccli.wire.patches import REMOVE, Edit, Patch, Put, apply


class Headers(NamedTuple):
    value: dict[str, Json]
    store: Callable[[dict[str, list[Json]]], Iterable[Edit]]  # takes the changed names; no values means removal

    def write(self, patch: Patch) -> Iterable[Edit]:
        new = apply(self.value, patch) or {}
        if not isinstance(new, dict):
            raise Refused("headers must be an object of names and values")
        changes = {}
        for name in self.value | new:
            if new.get(name, REMOVE) != self.value.get(name, REMOVE):
                changes[name] = as_strings(new.get(name, []))
        return self.store(changes)


class _Slot(NamedTuple):
    """One header, where headers are stored as a list."""

    name: str
    value: Node
    items: list[Node]  # all that it takes up there


def _listed(value: Json) -> list[Json]:
    if isinstance(value, list):
        return value
    return [value]


def as_strings(value: Json) -> list[str]:
    strings = []
    for item in _listed(value):
        if not isinstance(item, str):
            item = json_text.readable(item)
        strings.append(item)
    return strings


def _grouped(pairs: Iterable[tuple[Json, Json]]) -> dict[str, Json]:
    grouped: dict[str, Json] = {}
    for name, value in pairs:
        if isinstance(value, bytes):
            value = value.decode("utf-8", "surrogateescape")
        grouped.setdefault(str(name), []).append(value)
    for name, values in grouped.items():
        if len(values) == 1:
            grouped[name] = values[0]
    return grouped


def mapping(node: Node, *, lists: bool = True) -> Headers:
    """Read headers that are stored as `{name: [value]}` or `{name: value}`.

    `lists` says which form a new header takes.
    """
    found = []
    if node.has():
        for name, values in node.value.items():
            found += [(name, value) for value in _listed(values)]
    return Headers(_grouped(found), partial(_store_mapping, node, lists))


def _store_mapping(node: Node, lists: bool, changes: dict[str, list[Json]]) -> Iterable[Edit]:
    patch: dict[str, Patch] = {}
    for name, values in changes.items():
        old = node.get(name)
        if any(isinstance(value, bytes) for value in _listed(old)):
            values = [str(value).encode("utf-8", "surrogateescape") for value in values]
        is_list = isinstance(old, list) or (lists and not node.has(name))
        if not values:
            patch[name] = REMOVE
        elif is_list or len(values) > 1:
            patch[name] = Put(values)
        else:
            patch[name] = Put(values[0])
    if node.has():
        return node.write(refine(node.value, patch))
    return node.write(Put(apply({}, patch)))


def pairs(node: Node) -> Headers:
    """Read headers that are stored as `[{"name": name, "value": value}]`."""
    slots = []
    for entry in node.items():
        if entry.has("name", "value"):
            slots.append(_Slot(str(entry.get("name")), entry.at("value"), [entry]))
    return _sequence(node, slots, lambda name, value: [{"name": name, "value": value}])


def matchers(node: Node) -> Headers:
    """Read headers that are stored as `{name: {"equalTo": value}}`."""
    slots = []
    for entry in node.items():
        if entry.has() and entry.value:
            slots.append(_Slot(str(entry.location[-1]), next(entry.items()), [entry]))

    def store(changes: dict[str, list[Json]]) -> Iterator[Edit]:
        known = {slot.name: slot for slot in slots}
        for name, values in changes.items():
            if not values:
                yield known[name].items[0].location, REMOVE
            elif name in known:
                yield from known[name].value.write(Put(values[0]))
            else:
                yield from node.write({name: Put({"equalTo": values[0]})})

    return Headers(_grouped((slot.name, slot.value.value) for slot in slots), store)


def flat(node: Node) -> Headers:
    """Read headers that are stored as `[name, value, name, value]`."""
    items, slots = list(node.items()), []
    for name, value in zip(items[::2], items[1::2], strict=False):
        slots.append(_Slot(str(name.value), value, [name, value]))
    return _sequence(node, slots, lambda name, value: [name, value])


def tuples(node: Node) -> Headers:
    """Read headers that are stored as `[[name, value]]`."""
    slots = [_Slot(str(entry.get(0)), entry.at(1), [entry]) for entry in node.items()]
    return _sequence(node, slots, lambda name, value: [[name, value]])


def are_lines(node: Node) -> bool:
    """Tell whether headers are stored as `Name: value` text, and so are not a set of values that can be edited."""
    first = node.get(0) if isinstance(node.value, list) else node.value
    return isinstance(first, str) and ":" in first[1:]


def in_any_form(node: Node) -> Headers:
    """Read the headers of an unknown recorder, in whichever of the usual forms they are."""
    if are_lines(node):
        return mapping(Node(None))
    if not isinstance(node.value, list):
        return mapping(node, lists=any(isinstance(header.value, list) for header in node.items()))
    if isinstance(node.get(0), dict):
        return pairs(node)
    if isinstance(node.get(0), str):
        return flat(node)
    return tuples(node)


def _sequence(node: Node, slots: list[_Slot], as_items: Callable[[str, Json], list[Json]]) -> Headers:
    value = _grouped((slot.name, slot.value.value) for slot in slots)
    return Headers(value, partial(_store_sequence, node, slots, as_items))


def _store_sequence(
    node: Node, slots: list[_Slot], as_items: Callable[[str, Json], list[Json]], changes: dict[str, list[Json]]
) -> Iterator[Edit]:
    waiting = {name: list(values) for name, values in changes.items()}
    for slot in slots:
        if waiting.get(slot.name):
            value = _typed_like(slot.value.value, waiting[slot.name].pop(0))
            yield from slot.value.write(refine(slot.value.value, Put(value)))
        elif slot.name in waiting:
            for item in slot.items:
                yield item.location, REMOVE
    added = []
    for name, values in waiting.items():
        for value in values:
            added += as_items(name, value)
    if isinstance(node.value, list):
        yield from node.write(dict(enumerate(map(Put, added), len(node.value))))
    else:
        yield from node.write(Put(added))


def _typed_like(old: Json, text: str) -> Json:
    """Return a header's new value as a number if the old one was a number.

    Polly.js tells 74 from the string "74" when it matches.
    """
    if type(old) is int and text.isdecimal():
        return int(text)
    return text
