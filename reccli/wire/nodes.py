"""A value in a tree, together with its location."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from reccli.errors import Refused
from reccli.model import Json, Location
from reccli.wire.patches import Edit, Patch, children, lookup


class Node(NamedTuple):
    """A value and its location in a tree. The value of a missing node is None."""

    value: Json
    location: Location = ()
    has_parent: bool = True

    def at(self, *keys: str | int) -> "Node":
        if len(keys) == 1 and type(self.value) is dict:  # as nearly always, and prompts are read by the thousand
            return Node(self.value.get(keys[0]), self.location + keys)
        parent = lookup(self.value, *keys[:-1])
        value = lookup(parent, keys[-1])
        return Node(value, (*self.location, *keys), value is not None or isinstance(parent, dict))

    def get(self, *keys: str | int) -> Json:
        return lookup(self.value, *keys)

    def has(self, *keys: str) -> bool:
        return isinstance(self.value, dict) and all(key in self.value for key in keys)

    def first(self, *keys: str) -> "Node":
        """Return the child under the first of the keys that has a value."""
        members = self.value if isinstance(self.value, dict) else {}
        for key in keys:
            if members.get(key) is not None:
                return self.at(key)
        return self.at(keys[0])

    def items(self) -> Iterator["Node"]:
        for key, child in children(self.value):
            yield Node(child, (*self.location, key))

    def write(self, patch: Patch) -> Iterable[Edit]:
        if patch and not self.has_parent:
            raise Refused(f"the file has no place for {'.'.join(map(str, self.location))}")
        return [(self.location, patch)]
