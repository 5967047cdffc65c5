"""Reads the exchange in one entry of a home-made recording or a log, and writes edits back."""

from collections.abc import Iterable

from reccli.containers.common import bodies, headers
from reccli.containers.common.bodies import StoredBody
from reccli.containers.common.http_fields import HttpFields, exchange, with_own
from reccli.containers.common.source import Source
from reccli.containers.protocol import LookupKey, StoredExchange
from reccli.containers.request_response.layouts import Layout, Message
from reccli.errors import Refused
from reccli.model import Failure, Json, Problem
from reccli.wire import json_text
from reccli.wire.json_patch import refine
from reccli.wire.nodes import Node
from reccli.wire.patches import REMOVE, Edit, Patch, Put, apply, gather, identical, lookup

_DIGEST_KEYS = ("hash", "signature")
_ERROR_KEYS = ("error", "error_str", "error_message", "error_information", "exception")


def keep_as_data(entry: Node, problem: Problem) -> StoredExchange:
    """Return an entry that is no exchange in the form of one, so that it is still searched, compared and dropped."""
    return exchange(HttpFields(), HttpFields(body=bodies.structured(entry)), entry)._replace(problems=[problem])


def read(source: Source, entry: Node, layout: Layout) -> StoredExchange:
    request, response = layout.request, layout.response
    sent = _read_request_body(source, layout)
    copies = _find_copies(request, sent.frames.value)
    stored = exchange(
        HttpFields(
            method=layout.method,
            url=layout.url,
            headers=headers.in_any_form(request.headers),
            body=_with_copies(sent, copies),
        ),
        HttpFields(
            status=layout.status, headers=headers.in_any_form(response.headers), body=_read_reply(source, layout)
        ),
        entry,
    )
    for copy in copies:
        if not identical(_parsed(copy.value), sent.frames.value):  # it has text of its own, to search and compare
            stored = with_own(stored, str(copy.location[-1]), copy)
    key = _find_digest(layout.holder)
    stored = with_own(stored, "logged", _find_rest(layout, [*copies, *([key.digest] if key else [])]))
    if not stored.response.value:
        stored = stored._replace(error=_find_error(layout.holder, stored.status))
    return stored._replace(lookup_key=key)


def _read_request_body(source: Source, layout: Layout) -> StoredBody:
    if not layout.parameters:
        return _read_body(source, layout.request)
    body, parameters = layout.request.body, layout.parameters
    joined = bodies.structured(Node(body.value | parameters.value))

    def write(patch: Patch) -> tuple[Iterable[Edit], dict[int, int]]:
        if not isinstance(patch, dict):
            raise Refused("the request is stored as several fields", "Change the values inside it.")
        edits: list[Edit] = []
        for key, change in patch.items():
            if key in body.value:
                edits += body.write({key: change})
            if key in parameters.value or key not in body.value:
                edits += parameters.write({key: change})
        return edits, {}

    return StoredBody(joined.frames, write)


def _read_body(source: Source, message: Message) -> StoredBody:
    body = message.body
    encoded = body.first(*bodies.BASE64_KEYS)
    if isinstance(encoded.value, str) and len(body.value) == 1:
        return bodies.in_base64(encoded, source.budget)
    # Recorders name the encoding under many keys, such as `bodyEncoding` and `body_format`.
    if isinstance(body.value, str) and any(field.value == "base64" for field in message.envelope.items()):
        return bodies.in_base64(body, source.budget)
    return bodies.stored(body, source.budget)


def _read_reply(source: Source, layout: Layout) -> StoredBody:
    chunks, whole = layout.chunks, _read_body(source, layout.response)
    if not isinstance(chunks.value, list) or not chunks.value:
        return whole
    if all(isinstance(chunk, str) for chunk in chunks.value):
        streamed = bodies.in_pieces(chunks, source.budget)
    elif all(chunk.first(*bodies.BASE64_KEYS).value is not None for chunk in chunks.items()):
        streamed = bodies.in_base64_pieces(chunks, source.budget)
    else:
        streamed = bodies.structured(chunks)
    if whole.frames.value:
        return StoredBody(streamed.frames, _refuse_two_replies)
    return streamed


def _refuse_two_replies(_: Patch) -> tuple[Iterable[Edit], dict[int, int]]:
    raise Refused("the reply is stored twice, as a body and as chunks", "Record it again.")


def _parsed(value: Json) -> Json:
    return json_text.parse_or_keep(value) if isinstance(value, str) else value


def _find_copies(request: Message, body: Json) -> list[Node]:
    """Return the request's other fields that hold its body again, going by the keys that they share with it."""
    if not isinstance(body, dict):
        return []
    copies = []
    for field in request.envelope.items():
        value = _parsed(field.value)
        is_alike = isinstance(value, dict) and 2 * len(value.keys() & body.keys()) > len(body)
        if is_alike and field.location not in (request.body.location, request.headers.location):
            copies.append(field)
    return copies


def _with_copies(body: StoredBody, copies: list[Node]) -> StoredBody:
    """Return a body whose edits are made in each of its copies too."""

    def write(patch: Patch) -> tuple[Iterable[Edit], dict[int, int]]:
        own_edits, lengths = body.write(patch)
        edits = list(own_edits)
        for copy in copies:
            if not identical(_parsed(copy.value), body.frames.value):
                raise Refused(f"the request is stored twice, and its {copy.location[-1]} differs from its body")
            change = patch
            if not isinstance(patch, dict):
                new = apply(None, patch)
                change = Put(json_text.readable(new) if isinstance(copy.value, str) else new)
            edits += copy.write(refine(copy.value, change))
        return edits, lengths

    return StoredBody(body.frames, write)


def _find_digest(entry: Node) -> LookupKey | None:
    """Return a digest of the request, if the entry has one. Its formula is unknown, so an edit can only warn of it."""
    for holder in (entry, entry.at("request")):
        if isinstance((digest := holder.first(*_DIGEST_KEYS)).value, str):
            return LookupKey("its recorder", digest, Node(None), list)
    return None


def _find_rest(layout: Layout, also_read: list[Node]) -> Node:
    """Return the entry's fields that are no part of the exchange. A log may keep a key or a prompt in any of them."""
    top = layout.top
    if not top.has():
        return Node(None)
    read = [node for node in (*layout.list_parts(), *also_read) if node.value is not None]
    as_text = [side.headers.location for side in (layout.request, layout.response) if headers.are_lines(side.headers)]
    removals = gather((node.location[len(top.location) :], REMOVE) for node in read if node.location not in as_text)
    return Node(_without_empty_objects(apply(top.value, removals)), top.location)


def _without_empty_objects(value: Json) -> Json:
    if not isinstance(value, dict):
        return value
    members = {key: _without_empty_objects(item) for key, item in value.items()}
    return {key: item for key, item in members.items() if item not in (None, {}, [], "")}


def _find_error(holder: Node, status: int | None) -> Failure | None:
    """Return the error that a log has in place of a response."""
    error = holder.first(*_ERROR_KEYS).value
    if not error:
        return None
    message = lookup(error, "message") or error
    if not isinstance(message, str):
        message = json_text.readable(message)
    return Failure(message, None, status)
