"""Puts a request and a response into the one document shape that JSONPath addresses, and takes patches back out."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from reccli.containers import bodies, headers
from reccli.containers.headers import Headers
from reccli.containers.source import Node, StoredExchange
from reccli.errors import Refused
from reccli.model import Json, Location, Problem
from reccli.wire.frames import Frames
from reccli.wire.patches import REMOVE, Edit, Patch, Put, apply, gather

_FIELDS = {"request": ("method", "url", "headers", "body"), "response": ("status", "headers", "body")}


class Joined(NamedTuple):
    """A URL that is stored as its origin and the rest."""

    origin: Node
    rest: Node

    @property
    def value(self) -> str:
        return f"{self.origin.value}{self.rest.value}"

    def write(self, patch: Patch) -> Iterable[Edit]:
        parts = str(apply(None, patch)).split("/")
        return [*self.origin.write(Put("/".join(parts[:3]))), *self.rest.write(Put("/".join(["", *parts[3:]])))]


class HttpFields(NamedTuple):
    """Where a recorder keeps the parts of a request or a response. What it does not keep is None."""

    method: Node | None = None
    url: Node | Joined | None = None
    status: Node | None = None
    headers: Headers | None = None
    body: bodies.StoredBody | None = None
    sizes: Sequence[Node] = ()  # the recorder's own copies of the body's length

    def get(self, name: str) -> Json:
        if name == "body":
            return self.body.frames.value if self.body else None
        field = getattr(self, name)
        return field.value if field else {} if name == "headers" else None


def capture(request: HttpFields, response: HttpFields, problems: Sequence[Problem] = ()) -> StoredExchange:
    sides = {"request": request, "response": response}
    document = {side: {name: sides[side].get(name) for name in names} for side, names in _FIELDS.items()}
    frames = response.body.frames if response.body else Frames("text", None)

    def write(patch: Patch) -> Iterator[Edit]:
        for side, change in _members(patch, _FIELDS, "an exchange").items():
            yield from _write_side(sides[side], _members(change, _FIELDS[side], f"a {side}"), side)

    def locate(event: int) -> Location:
        return ("response", "body", event) if isinstance(frames.value, list) else ("response", "body")

    method, url, status = request.get("method"), request.get("url"), response.get("status")
    return StoredExchange(
        document,
        write,
        frames,
        locate,
        request=request.get("body"),
        method=method.upper() if isinstance(method, str) else None,
        url=url if isinstance(url, str) else None,
        status=int(code) if (code := str(status).removesuffix(".0")).isdecimal() else None,
        problems=problems,
        comparable=_comparable,
    )


def _comparable(document: Json) -> Json:
    def side(parts: Json) -> Json:
        listed = {name: headers.as_strings(value) for name, value in (parts.get("headers") or {}).items()}
        kept = {name: values for name, values in listed.items() if values and name.lower() != "content-length"}
        return parts | {"headers": kept, "body": None if parts.get("body") == "" else parts.get("body")}

    return {name: side(parts) for name, parts in document.items()}


def _members(patch: Patch, names: Iterable[str], what: str) -> dict[str, Patch]:
    if not isinstance(patch, dict) or not set(patch) <= set(names):
        raise Refused(f"{what} has exactly these parts: {', '.join(names)}", "Change the values inside them.")
    return patch


def _write_side(side: HttpFields, patch: dict[str, Patch], what: str) -> Iterator[Edit]:
    for name, change in patch.items():
        if getattr(side, name) is None:
            raise Refused(f"this file has no place for a {what}'s {name}")
        if name not in ("headers", "body"):
            if change is REMOVE:
                raise Refused(f"a {what} cannot do without its {name}")
            yield from getattr(side, name).write(change)

    header_patch = patch.get("headers", {})
    if side.body and "body" in patch:
        edits, lengths = side.body.write(patch["body"])
        yield from edits
        # A length that was already wrong describes something else, such as the body before the recorder unzipped it.
        for size in side.sizes:
            yield from size.write(_corrected(size.value, lengths))
        corrections = [
            ((name,), _corrected(value, lengths))
            for name, value in side.get("headers").items()
            if name.lower() == "content-length"
        ]
        header_patch = gather([*corrections, ((), header_patch)])
    if side.headers and header_patch:
        yield from side.headers.write(header_patch)


def _corrected(length: Json, lengths: dict[int, int]) -> Patch:
    if not str(length).isdecimal() or lengths.get(int(length), int(length)) == int(length):
        return {}
    return Put(type(length)(lengths[int(length)]))
