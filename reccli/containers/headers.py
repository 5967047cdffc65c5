"""Headers in one shape, however a recorder stores them: name to value, or to a list if the name repeats."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from reccli.containers.source import Node
from reccli.errors import Refused
from reccli.model import Json
from reccli.wire import json_text
from reccli.wire.json_patch import refine
from reccli.wire.patches import REMOVE, Edit, Patch, Put, apply


class Headers(NamedTuple):
    value: dict[str, Json]
    store: Callable[[dict[str, list[Json]]], Iterable[Edit]]  # takes the changed names; no values means removal

    def write(self, patch: Patch) -> Iterable[Edit]:
        new = apply(self.value, patch) or {}
        if not isinstance(new, dict):
            raise Refused("headers must be an object of names and values")
        changed = [name for name in self.value | new if name not in new or new[name] != self.value.get(name, REMOVE)]
        return self.store({name: as_strings(new.get(name, [])) for name in changed})


def _listed(value: Json) -> list[Json]:
    return value if isinstance(value, list) else [value]


def as_strings(value: Json) -> list[str]:
    return [item if isinstance(item, str) else json_text.readable(item) for item in _listed(value)]


def _grouped(pairs: Iterable[tuple[Json, Json]]) -> dict[str, Json]:
    groups: dict[str, list[Json]] = {}
    for name, value in pairs:
        groups.setdefault(str(name), []).append(
            value.decode("utf-8", "surrogateescape") if isinstance(value, bytes) else value
        )
    return {name: values[0] if len(values) == 1 else values for name, values in groups.items()}


def mapping(node: Node, *, lists: bool = True) -> Headers:
    """`{name: [value]}` or `{name: value}`; `lists` says which form a new header takes."""
    stored = node.value if isinstance(node.value, dict) else {}
    pairs = ((name, value) for name, values in stored.items() for value in _listed(values))
    return Headers(_grouped(pairs), partial(_store_mapping, node, lists))


def _store_mapping(node: Node, lists: bool, changes: dict[str, list[Json]]) -> Iterable[Edit]:
    stored = node.value if isinstance(node.value, dict) else {}
    patch: dict[str, Patch] = {}
    for name, values in changes.items():
        old = _listed(stored.get(name))
        if old and isinstance(old[0], bytes):
            values = [str(value).encode("utf-8", "surrogateescape") for value in values]
        as_list = len(values) > 1 or (isinstance(stored[name], list) if name in stored else lists)
        patch[name] = Put(values if as_list else values[0]) if values else REMOVE
    return node.write(refine(stored, patch) if stored is node.value else Put(apply({}, patch)))


def pairs(node: Node) -> Headers:
    """`[{"name": name, "value": value}]`."""
    entries = [entry for entry in node.items() if entry.has("name", "value")]
    slots = [(str(entry.value["name"]), entry.at("value"), [entry]) for entry in entries]
    return _sequence(node, slots, lambda name, value: [{"name": name, "value": value}])


def flat(node: Node) -> Headers:
    """`[name, value, name, value]`."""
    items = list(node.items())
    slots = [(str(name.value), value, [name, value]) for name, value in zip(items[::2], items[1::2], strict=False)]
    return _sequence(node, slots, lambda name, value: [name, value])


def _sequence(
    node: Node, slots: list[tuple[str, Node, list[Node]]], spell: Callable[[str, Json], list[Json]]
) -> Headers:
    """Each slot is a header's name, its value, and the list items that it takes up."""

    def store(changes: dict[str, list[Json]]) -> Iterator[Edit]:
        waiting = {name: list(values) for name, values in changes.items()}
        for name, value, items in slots:
            if waiting.get(name):
                yield from value.write(refine(value.value, Put(waiting[name].pop(0))))
            elif name in waiting:
                yield from ((item.location, REMOVE) for item in items)
        added = [item for name, values in waiting.items() for value in values for item in spell(name, value)]
        if isinstance(node.value, list):
            yield from node.write({len(node.value) + i: Put(item) for i, item in enumerate(added)})
        else:
            yield from node.write(Put(added))

    return Headers(_grouped((name, value.value) for name, value, _ in slots), store)
