"""Lists every text of an exchange without a dialect's help: its strings, its keys, and streamed pieces, joined.

An edit uses this to reach what no dialect reads, and then to check that it left nothing behind.
"""

import re
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from reccli.containers.protocol import StoredExchange
from reccli.dialects.common.streamed_text import Field, StreamedText
from reccli.model import Json, Location
from reccli.wire.patches import children, lookup

_CONTROL_OR_RAW_BYTE = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f\udc80-\udcff]")
_BINARY_TYPE = re.compile(r"protobuf|grpc|msgpack|cbor")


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
    found: dict[Hashable, tuple[Location, list[Field]]] = {}

    def visit(value: Json, path: Location, indices: tuple[Json, ...], number: int) -> None:
        if type(value) is dict:
            indices += tuple([item for key, item in value.items() if type(item) is int and key.endswith("ndex")])
        for key, child in children(value):
            if not child or (id(value), key) in known:
                continue
            if type(child) is dict or type(child) is list:
                visit(child, (*path, key), indices, number)
            elif type(child) is str:
                add((path, key, indices), (*path, key), Field(child, value, key, number))

    def add(stream: Hashable, path: Location, piece: Field) -> None:
        if stream not in found:
            found[stream] = (*stored.locate(piece.event), *path), []
        found[stream][1].append(piece)

    for number, event in enumerate(frames.events):
        kind = (frames.names.get(number), str(lookup(event, "type")), str(lookup(event, "item_id")))
        if not isinstance(event, str):
            visit(event, (), kind, number)
        elif number not in known_events:
            add(kind, (), Field(event, None, "", number))
    for location, pieces in found.values():
        if len({piece.value for piece in pieces}) > 1:  # a value that every event repeats is no stream
            streamed = StreamedText()
            streamed.parts[None] = pieces
            yield location, streamed


def list_all(stored: StoredExchange) -> Iterator[StoredText]:
    yield from list_strings_and_keys(stored)
    for location, streamed in list_streams(stored):
        yield StoredText(location, streamed.text)


def is_binary_body(document: Json, location: Location) -> bool:
    """Tell whether a string is a whole body in a binary format, which may state its own lengths."""
    if location[1:] != ("body",):
        return False
    headers = children(lookup(document, location[0], "headers"))
    if any(str(name).lower() == "content-type" and _BINARY_TYPE.search(str(value)) for name, value in headers):
        return True
    return bool(_CONTROL_OR_RAW_BYTE.search(lookup(document, *location)))
