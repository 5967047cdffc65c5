"""Lists every text of an exchange without a dialect's help: its strings, its keys, and streamed pieces, joined.

An edit uses this to reach what no dialect reads, and then to check that it left nothing behind.
"""

import re
from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, TypeAlias

from reccli.containers.protocol import StoredExchange
from reccli.dialects.common.streamed_text import Field, StreamedText
from reccli.model import Json, Location
from reccli.wire.patches import children, lookup

_CONTROL_OR_RAW_BYTE = "[\x00-\x08\x0e-\x1a\x1c-\x1f\udc80-\udcff]"
_BINARY_TYPE = r"protobuf|grpc|msgpack|cbor"

_InEvent: TypeAlias = tuple[Json, int]  # a value, and the number of the event that holds it


class StoredText(NamedTuple):
    location: Location  # for joined pieces, that of the first
    text: str
    is_key: bool = False

    @property
    def key(self) -> str:
        """The key that holds the text. The items of a list have the list's key."""
        return next((step for step in reversed(self.location) if isinstance(step, str)), "")


def list_strings_and_keys(stored: StoredExchange) -> Iterator[StoredText]:
    """Yield each string and each key of a document. An event that is stored as a line of text is looked into."""
    events = {stored.locate(number): event for number, event in enumerate(stored.response.events)}

    def visit(value: Json, location: Location) -> Iterator[StoredText]:
        for key, child in children(value):
            place = (*location, key)
            if isinstance(key, str):
                yield StoredText(place, key, is_key=True)
            if isinstance(child, str):
                child = events.get(place, child)
            if isinstance(child, str):
                yield StoredText(place, child)
            else:
                yield from visit(child, place)

    return visit(stored.document, ())


def list_streams(stored: StoredExchange, left_out: Sequence[Field] = ()) -> Iterator[tuple[Location, StreamedText]]:
    """Yield each field that could be a text in pieces, with the location of its first piece.

    Such a field has the same path and the same indices in several events of one type.
    """
    frames = stored.response
    if len(frames.events) < 2:
        return
    known = {(id(field.holder), field.key) for field in left_out}
    known_events = {field.event for field in left_out}
    by_kind: dict[Hashable, list[_InEvent]] = defaultdict(list)
    for number, event in enumerate(frames.events):
        members = event if type(event) is dict else {}
        by_kind[frames.names.get(number), str(members.get("type")), str(members.get("item_id"))].append((event, number))
    found: list[tuple[Location, list[Field]]] = []
    for events in by_kind.values():
        texts = [Field(event, None, "", n) for event, n in events if isinstance(event, str) and n not in known_events]
        found += [((), texts), *_list_columns(events, (), known)]
    streams = [(path, pieces) for path, pieces in found if len({piece.value for piece in pieces}) > 1]
    for path, pieces in sorted(streams, key=lambda stream: stream[1][0].event):
        streamed = StreamedText()
        streamed.parts[None] = pieces
        yield (*stored.locate(pieces[0].event), *path), streamed


def _list_columns(
    values: list[_InEvent], path: Location, known: Container[tuple[int, Json]]
) -> Iterator[tuple[Location, list[Field]]]:
    """Yield the strings at each path inside some events' values, as if those were the rows of a table.

    Most of a stream is the same in every event, and one comparison passes over such a column.
    """
    for rows in _group_by_indices(values):
        columns: dict[Json, list[_InEvent]] = defaultdict(list)
        for row in rows:
            for key in row[0] if type(row[0]) is dict else range(len(row[0])):
                columns[key].append(row)
        for key, holders in columns.items():
            column = [holder[key] for holder, _ in holders]
            if column.count(column[0]) == len(column):
                continue
            unknown = [(holder, n) for holder, n in holders if holder[key] and (id(holder), key) not in known]
            pieces = [Field(holder[key], holder, key, n) for holder, n in unknown if type(holder[key]) is str]
            yield (*path, key), pieces
            yield from _list_columns([(holder[key], n) for holder, n in unknown], (*path, key), known)


def _group_by_indices(values: list[_InEvent]) -> Iterable[list[_InEvent]]:
    """Group the objects and lists among some values by the fields that tell their texts apart.

    Those are indices, such as `index` and `output_index`, and ids whose values take turns.
    """
    objects = [each for each in values if type(each[0]) is dict]
    lists = [each for each in values if type(each[0]) is list]
    labels = []
    for key in set().union(*[value for value, _ in objects]):
        if key.endswith("ndex"):
            labels.append([index if type(index := value.get(key)) is int else None for value, _ in objects])
        elif key.endswith(("id", "Id")) and _take_turns(ids := [value.get(key) for value, _ in objects]):
            labels.append(ids)
    if not labels:
        return objects, lists
    groups: dict[Hashable, list[_InEvent]] = defaultdict(list)
    for label, each in zip(zip(*labels, strict=True), objects, strict=True):
        groups[label].append(each)
    return *groups.values(), lists


def _take_turns(ids: list[Json]) -> bool:
    runs = [id_ for id_, _ in groupby(ids)]
    return all(type(id_) is str for id_ in runs) and len(set(runs)) < len(runs)


def list_all(stored: StoredExchange) -> Iterator[StoredText]:
    yield from list_strings_and_keys(stored)
    for location, streamed in list_streams(stored):
        yield StoredText(location, streamed.text)


def is_binary_body(document: Json, location: Location) -> bool:
    """Tell whether a string is a whole body in a binary format, which may state its own lengths."""
    if location[1:] != ("body",):
        return False
    headers = children(lookup(document, location[0], "headers"))
    if any(str(name).lower() == "content-type" and re.search(_BINARY_TYPE, str(value)) for name, value in headers):
        return True
    return bool(re.search(_CONTROL_OR_RAW_BYTE, lookup(document, *location)))
