"""Works out which item and part of a reply an event is about, since many servers leave out indexes or ids."""

from collections.abc import Hashable

from reccli.model import Json


class StreamPosition:
    """The item and the part that a stream has reached."""

    def __init__(self) -> None:
        self._item: Json = None
        self._is_open = False
        self._items = 0
        self._by_id: dict[Json, Hashable] = {}
        self._parts: dict[Hashable, int] = {}

    def find_item(self, index: Json, id_: Json, *, opens: bool = False) -> Json:
        """Return an item's index. An event that has none is about the item with its id, or else the open one."""
        if index is None:
            index = self._by_id.get(id_)
        is_named_otherwise = bool(id_) and self._item in self._by_id.values()
        if index is None and self._is_open and not opens and not is_named_otherwise:
            index = self._item
        if index is None:
            index = self._items
        if type(index) is int:
            self._items = max(self._items, index + 1)
        if id_:
            self._by_id[id_] = index
        self._item = index
        self._is_open = True
        return self._item

    def close_item(self) -> None:
        self._is_open = False

    def find_part(self, sequence: Hashable, index: Json, *, opens: bool = False) -> Json:
        """Return a part's index in some sequence of parts. An event that has none is about the latest part."""
        if index is None:
            index = self._parts.get(sequence, -1) + 1 if opens else self._parts.get(sequence, 0)
        self._parts[sequence] = index
        return index
