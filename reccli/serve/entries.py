"""Reduces a recording to what a server needs for finding its requests. A reply is read when it is first asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from zlib import crc32

from reccli.containers.common import headers
from reccli.containers.protocol import Ownership, StoredExchange
from reccli.errors import ReccliError
from reccli.model import Request
from reccli.recording.exchanges import LocatedExchange
from reccli.recording.reading import Recording
from reccli.requests import addresses, bindings, placeholders
from reccli.requests.addresses import Address
from reccli.requests.explain import MasksFor
from reccli.requests.parsed_request import ParsedRequest, RequestReader
from reccli.requests.placeholders import Blanks
from reccli.secrets.shapes import PLACEHOLDER
from reccli.serve import playback
from reccli.serve.routing import ROUTE_HEADER
from reccli.wire import json_text
from reccli.wire.patches import lookup


class MaskedRequest(NamedTuple):
    """What is kept of a parsed request, which was read under its recorder's masks and the user's."""

    key: bytes
    address: Address
    model: str | None
    sketch: str


class Place(NamedTuple):
    """Names an exchange for as long as it stays as it is, even if its file is read again."""

    file: str
    position: int
    checksum: int


@dataclass(frozen=True, eq=False)
class Entry:
    """One recorded request, and the place of its exchange."""

    file: str
    position: int
    owner: str  # its test, or else its file
    method: str
    url: str
    address: Address
    spelling: str  # of the body
    masked: MaskedRequest
    obstacle: str | None  # why its response cannot be sent
    place: Place
    hidden: bindings.Hidden
    blanks: Blanks | None
    route: str | None  # None if the recording does not say

    def answers_under(self, route: str | None) -> bool:
        return route is None or self.route in (None, route)

    @cached_property
    def unmasked(self) -> ParsedRequest:
        return RequestReader().read(self.read_request())

    def read_request(self) -> Request:
        return Request(self.method, addresses.without_origin(self.url), body=json_text.parse_or_keep(self.spelling))

    def find_in(self, recording: Recording) -> list[LocatedExchange]:
        """Return what was read from its exchange. Raise an error if the file no longer has the request there."""
        if self.position < len(recording.stored.exchanges):
            request = _read_request(recording, self.position)
            if (request.method, request.url, spell(request)) == (self.method, self.url, self.spelling):
                return recording.located_by_position[self.position]
        raise ReccliError("it changed while it was being read", file=self.file)


class ServedFile(NamedTuple):
    path: str
    size: int  # in exchanges
    test_id: str | None
    ownership: Ownership
    reader: RequestReader
    entries: list[Entry]
    obstacles: Sequence[str]  # one for each exchange that cannot be served
    parts: Sequence[str]  # its own path, and those of the files that hold its bodies


def read_served_file(masks_for: MasksFor, recording: Recording, first_position: int = 0) -> ServedFile:
    reader = RequestReader(recording.container, masks_for(recording.file))
    entries, obstacles = [], []
    for position, stored in enumerate(recording.stored.exchanges):
        request = _read_request(recording, position)
        if not request.url or (request.body is None and _is_model_call(recording, position)):
            obstacles.append("the request was not recorded as HTTP")
            continue
        spelling = spell(request)
        checksum = crc32(stored.response.data, crc32(spelling.encode("utf-8", "surrogatepass")))
        entry = Entry(
            file=recording.file,
            position=first_position + position,
            owner=recording.test_id or recording.file,
            method=request.method or "",
            url=request.url,
            address=addresses.read_address(request.url),
            spelling=spelling,
            masked=_mask(reader, request),
            obstacle=playback.find_obstacle(recording.container, stored),
            place=Place(recording.file, first_position + position, checksum),
            hidden=bindings.find_hidden(reader.masks, request),
            blanks=placeholders.find_blanks(request) if PLACEHOLDER in spelling + request.url else None,
            route=_read_route(stored),
        )
        entries.append(entry)
    obstacles += [entry.obstacle for entry in entries if entry.obstacle]
    size = first_position + len(recording.stored.exchanges)
    parts = [recording.file, *map(recording.path_beside, recording.attached)]
    return ServedFile(recording.file, size, recording.test_id, recording.ownership(), reader, entries, obstacles, parts)


def _read_request(recording: Recording, position: int) -> Request:
    stored = recording.stored.exchanges[position]
    url = stored.url
    if not url and stored.request is not None:
        url = recording.request_as_sent(recording.located_by_position[position][0].exchange).url
    method = stored.method or ("GET" if stored.request is None else "POST")
    return recording.container.message_form.as_sent(Request(method.upper(), url, body=stored.request))


def _read_route(stored: StoredExchange) -> str | None:
    values = headers.as_strings(lookup(stored.document, "request", "headers", ROUTE_HEADER) or [])
    return next(iter(values), None)


def _is_model_call(recording: Recording, position: int) -> bool:
    is_post = recording.stored.exchanges[position].method != "GET"  # a stored reply may be fetched again
    return is_post and any(each.exchange.is_model_call for each in recording.located if each.position == position)


def _mask(reader: RequestReader, request: Request) -> MaskedRequest:
    parsed = reader.read(Request(request.method, addresses.without_origin(request.url or ""), body=request.body))
    return MaskedRequest(parsed.digest(), parsed.address, parsed.model, parsed.sketch)


def spell(request: Request) -> str:
    """Return a request's body as a text that does not depend on the order of its keys, or on its spacing."""
    return json_text.readable(request.body, sort_keys=True)
