"""Home-made recordings: objects with a `request` and a `response`, alone or in a list under any key.

Many projects write their own recorder, and most arrive at this layout. It is tried after every named recorder's.
"""

import re
from collections.abc import Iterable, Iterator

from reccli.containers.common import bodies, headers
from reccli.containers.common.bodies import StoredBody
from reccli.containers.common.http_fields import HttpFields, exchange, with_own
from reccli.containers.common.source import Source
from reccli.containers.common.syntaxes import YAML_PREAMBLE, Language, Syntax
from reccli.containers.protocol import Container, LookupKey, StoredExchange, StoredFile
from reccli.errors import Damaged, Refused
from reccli.model import Json, Problem
from reccli.wire import json_text
from reccli.wire.json_patch import refine
from reccli.wire.nodes import Node
from reccli.wire.patches import Edit, Patch, Put, apply, identical

_URL_KEYS = ("url", "uri")
_STATUS_KEYS = ("status", "status_code", "statusCode", "code")
_DIGEST_KEYS = ("hash", "signature")
_DEEPEST_LIST = 3  # levels below the top of the file
_YAML_KEYS = b"".join(rb"(?=(?s:.*?)[ \n{]%s:)" % key for key in (rb"method", rb"ur[il]", rb"response"))
_YAML = Syntax(Language.YAML, YAML_PREAMBLE + rb"(?:- )?[\w-]+:", rb"\A(?=(?s:.*?)\brequest:)" + _YAML_KEYS)


class RequestResponse(Container):
    name = "request-response"
    syntaxes = (_YAML,)
    # It has no marks in YAML, where files of API tests and stubs open in the same way.
    json_marks = (rb'"request"\s*:\s*\{\s*"(?:method|url|uri)"[^{]*"(?:headers|body)"', rb'\{\s*"b64"\s*:')
    replay_matches = frozenset(("url", "body"))  # which is unknown, but likely

    def read(self, source: Source) -> StoredFile | None:
        try:
            entries = list(_find_entries(source.root, _DEEPEST_LIST))
        except Damaged:  # any text may have these words, so it is not called a broken recording
            return None
        if not any(map(_has_a_reply, filter(_is_exchange, entries))):
            return None
        return StoredFile(self, [_read_entry(source, entry) for entry in entries], source.store)


def _find_entries(node: Node, depth: int) -> Iterator[Node]:
    """Yield the top of the file if it is an exchange, and otherwise all items of each list that has one."""
    if not node.location and _is_exchange(node):
        yield node
    elif isinstance(node.value, list):
        if any(isinstance(item, dict) and "request" in item for item in node.value):
            yield from node.items()
    elif depth:
        for child in node.items():
            yield from _find_entries(child, depth - 1)


def _is_exchange(entry: Node) -> bool:
    request, status = entry.at("request"), entry.at("response").first(*_STATUS_KEYS)
    has_address = isinstance(request.get("method"), str) and isinstance(request.first(*_URL_KEYS).value, str)
    return has_address and re.fullmatch(r"[1-5]\d\d", str(status.value)) is not None


def _has_a_reply(entry: Node) -> bool:
    """Tell whether the response's body is in a place that this container knows."""
    return entry.at("response").has("body") or bool(_find_chunks(entry).value)


def _find_chunks(entry: Node) -> Node:
    inside = entry.at("response", "chunks")
    return inside if inside.value else entry.at("chunks")


def _read_entry(source: Source, entry: Node) -> StoredExchange:
    if not _is_exchange(entry):
        problem = Problem("unknown-dialect", "this entry is no HTTP request and response, so it is kept as data")
        return exchange(HttpFields(), HttpFields(body=bodies.structured(entry)), entry)._replace(problems=[problem])
    request, response = entry.at("request"), entry.at("response")
    sent = _read_body(source, request)
    copies = _find_copies(request, sent.frames.value)
    stored = exchange(
        HttpFields(
            method=request.at("method"),
            url=request.first(*_URL_KEYS),
            headers=headers.in_any_form(request.at("headers")),
            body=_with_copies(sent, copies),
        ),
        HttpFields(
            status=response.first(*_STATUS_KEYS),
            headers=headers.in_any_form(response.at("headers")),
            body=_read_reply(source, entry),
        ),
        entry,
    )
    for copy in copies:
        if not identical(_parsed(copy.value), sent.frames.value):  # it has text of its own, to search and compare
            stored = with_own(stored, str(copy.location[-1]), copy)
    return stored._replace(lookup_key=_find_digest(entry))


def _read_body(source: Source, message: Node) -> StoredBody:
    body = message.at("body")
    encoded = body.first(*bodies.BASE64_KEYS)
    if isinstance(encoded.value, str) and len(body.value) == 1:
        return bodies.in_base64(encoded, source.budget)
    # Recorders name the encoding under many keys, such as `bodyEncoding` and `body_format`.
    if isinstance(body.value, str) and "base64" in message.value.values():
        return bodies.in_base64(body, source.budget)
    return bodies.stored(body, source.budget)


def _read_reply(source: Source, entry: Node) -> StoredBody:
    chunks, whole = _find_chunks(entry), _read_body(source, entry.at("response"))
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


def _find_copies(request: Node, body: Json) -> list[Node]:
    """Return the request's other fields that hold its body again, going by the keys that they share with it."""
    if not isinstance(body, dict):
        return []
    copies = []
    for field in request.items():
        value = _parsed(field.value)
        is_alike = isinstance(value, dict) and 2 * len(value.keys() & body.keys()) > len(body)
        if is_alike and field.location[-1] not in ("body", "headers"):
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


CONTAINER = RequestResponse()
