"""Builds the document that JSONPath addresses from a recorder's request and response.

A patch of that document is turned back into edits of the file.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from reccli.containers.common import bodies, headers
from reccli.containers.common.headers import Headers
from reccli.containers.common.source import Source
from reccli.containers.protocol import StoredExchange
from reccli.errors import Refused
from reccli.model import Json, Location, Problem
from reccli.wire.frames import Frames
from reccli.wire.nodes import Node
from reccli.wire.patches import REMOVE, Edit, Patch, Put, apply, gather

_FIELDS = {"request": ("method", "url", "headers", "body"), "response": ("status", "headers", "body")}


class Joined(NamedTuple):
    """A URL that is stored in two fields: its origin, and its path with the query."""

    origin: Node
    rest: Node

    @property
    def value(self) -> str:
        return f"{self.origin.value}{self.rest.value}"

    def write(self, patch: Patch) -> Iterable[Edit]:
        parts = str(apply(None, patch)).split("/")
        return [*self.origin.write(Put("/".join(parts[:3]))), *self.rest.write(Put("/".join(["", *parts[3:]])))]


class HttpFields(NamedTuple):
    """The places where a recorder keeps the parts of a request or a response. A part that it does not keep is None."""

    method: Node | None = None
    url: Node | Joined | None = None
    status: Node | None = None
    headers: Headers | None = None
    body: bodies.StoredBody | None = None
    sizes: Sequence[Node] = ()  # the recorder's own copies of the body's length

    def get(self, name: str) -> Json:
        field = getattr(self, name)
        if field is None:
            if name == "headers":
                return {}
            return None
        if name == "body":
            return field.frames.value
        return field.value


def exchanges_in(entries: Node, source: Source, fields: Callable[[Source, Node], HttpFields]) -> list[StoredExchange]:
    """Read the exchanges of the usual layout: a list of entries, each with a `request` and a `response`."""
    found = []
    for entry in entries.items():
        response = fields(source, entry.at("response"))
        found.append(noting_a_cut(source, exchange(fields(source, entry.at("request")), response, entry)))
    return found


def noting_a_cut(source: Source, stored: StoredExchange) -> StoredExchange:
    """Warn of an exchange with no status in YAML, which can stop at any line and still be valid."""
    if source.syntax and stored.status is None:
        return stored._replace(problems=[Problem("cut-short", "the exchange stops before its response's status")])
    return stored


def exchange(request: HttpFields, response: HttpFields, *entries: Node) -> StoredExchange:
    """Build a stored exchange from its two sides. `entries` are the items of the file that the exchange takes up."""
    document = {
        "request": {name: request.get(name) for name in _FIELDS["request"]},
        "response": {name: response.get(name) for name in _FIELDS["response"]},
    }
    if response.body:
        frames = response.body.frames
    else:
        frames = Frames("text", None)
    method, url = request.get("method"), request.get("url")
    return StoredExchange(
        document,
        partial(_write, {"request": request, "response": response}),
        frames,
        partial(_locate, frames),
        request=request.get("body"),
        request_data=request.body.frames.data if request.body else b"",
        method=method.upper() if isinstance(method, str) else None,
        url=url if isinstance(url, str) else None,
        status=_status_code(response.get("status")),
        comparable=_comparable,
        entries=[entry for entry in entries if entry.location],
    )


def with_own(stored: StoredExchange, name: str, node: Node) -> StoredExchange:
    """Add a field that only this recorder has to the request, so that it is searched, compared and edited too."""
    if not node.value:
        return stored

    def write(patch: Patch) -> Iterator[Edit]:
        request = patch.get("request") if isinstance(patch, dict) else None
        if isinstance(patch, dict) and isinstance(request, dict) and name in request:
            yield from node.write(request[name])
            patch = patch | {"request": {key: change for key, change in request.items() if key != name}}
        yield from stored.write(patch)

    document = stored.document | {"request": stored.document["request"] | {name: node.value}}
    return stored._replace(document=document, write=write)


def _locate(frames: Frames, event: int) -> Location:
    if isinstance(frames.value, list):
        return ("response", "body", event)
    return ("response", "body")


def _status_code(stored: Json) -> int | None:
    code = str(stored).removesuffix(".0")
    if not code.isdecimal():
        return None
    return int(code)


def _comparable(document: Json) -> Json:
    comparable = {}
    for side, fields in document.items():
        kept = {}
        for name, value in (fields.get("headers") or {}).items():
            if name.lower() != "content-length" and (values := headers.as_strings(value)):
                kept[name] = values
        comparable[side] = fields | {"headers": kept}
        if fields.get("body") in ("", None):
            comparable[side]["body"] = None
    return comparable


def _write(sides: dict[str, HttpFields], patch: Patch) -> Iterator[Edit]:
    for side, change in _members(patch, _FIELDS, "an exchange").items():
        yield from _write_side(sides[side], _members(change, _FIELDS[side], f"a {side}"), side)


def _members(patch: Patch, names: Iterable[str], what: str) -> dict[str, Patch]:
    if not isinstance(patch, dict) or not set(patch) <= set(names):
        raise Refused(f"{what} has exactly these parts: {', '.join(names)}", "Change the values inside them.")
    return patch


def _write_side(fields: HttpFields, patch: dict[str, Patch], side: str) -> Iterator[Edit]:
    for name, change in patch.items():
        if getattr(fields, name) is None:
            raise Refused(f"this file has no place for a {side}'s {name}")
        if name not in ("headers", "body"):
            if change is REMOVE:
                raise Refused(f"a {side} cannot do without its {name}")
            yield from getattr(fields, name).write(change)

    header_edits: list[Edit] = []
    if fields.body and "body" in patch:
        edits, lengths = fields.body.write(patch["body"])
        yield from edits
        for size in fields.sizes:
            yield from size.write(_corrected(size.value, lengths))
        for name, value in fields.get("headers").items():
            if name.lower() == "content-length":
                header_edits.append(((name,), _corrected(value, lengths)))
    header_patch = gather([*header_edits, ((), patch.get("headers", {}))])
    if fields.headers and header_patch:
        yield from fields.headers.write(header_patch)


def _corrected(length: Json, lengths: dict[int, int]) -> Patch:
    """Return the patch that corrects a stored length after an edit.

    A length that was already wrong is left, since it describes something else, such as the body before the recorder
    unzipped it.
    """
    if not str(length).isdecimal() or lengths.get(int(length), int(length)) == int(length):
        return {}
    return Put(type(length)(lengths[int(length)]))
