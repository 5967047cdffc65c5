"""Writes new recordings. They are VCR.py cassettes, so that reccli has no format of its own.

A result of `rerun` has its origin under one more key of its interaction, which VCR.py passes over.
"""

import re
from collections.abc import Iterable

from reccli.model import Json
from reccli.model.http import HttpRequest, HttpResponse
from reccli.model.origin import BodyEdit, Origin, Setup
from reccli.wire.nodes import Node

SUFFIX = ".yaml"

_ORIGIN = "rerun"
_HEAD, _TAIL = b"interactions:\n", b"version: 1\n"
_WHOLE = re.compile(rb"interactions:\r?\n(- request:.*\n)version: 1\s*", re.DOTALL)
_EMPTY_LIST = re.compile(rb"(?m)^interactions: \[\]")
_ONE_LINE = 2**30


def dump_exchange(request: HttpRequest, response: HttpResponse) -> bytes:
    """Return one item of a cassette's list."""
    sent = {
        "body": _text_if_any(request.body),
        "headers": _lists(request),
        "method": request.method,
        "uri": request.url,
    }
    status = {"code": response.status, "message": response.reason}
    received = {"body": {"string": _text_if_any(response.body)}, "headers": _lists(response), "status": status}
    return _dump([{"request": sent, "response": received}])


def with_origin(item: bytes, origin: Origin) -> bytes:
    """Return an item with this origin, in place of any that it had."""
    fields = origin._asdict()
    fields |= fields.pop("setup")._asdict()
    if edits := fields.pop("edits"):
        fields["edits"] = [{"path": edit.path, "checksum": edit.checksum} for edit in edits]
    note = b"  " + _dump([{_ORIGIN: fields}]).removeprefix(b"- ")
    return re.split(rb"(?m)^  %b:" % _ORIGIN.encode(), item)[0] + note


def read_origin(entry: Node) -> Origin | None:
    note = entry.get(_ORIGIN)
    if not isinstance(note, dict):
        return None
    try:
        edits = tuple(BodyEdit(str(edit["path"]), edit["checksum"]) for edit in note.get("edits", ()))
        model = note["model"] and str(note["model"])
        setup = Setup(str(note["server"]), model, note["logprobs"], bool(note["follow"]), edits)
        return Origin(str(note["file"]), int(note["exchange"]), str(note["digest"]), float(note["seconds"]), setup)
    except (LookupError, TypeError, ValueError, OverflowError):
        return None


def join(items: Iterable[bytes]) -> bytes:
    return b"".join([_HEAD, *items, _TAIL])


def split(cassette: bytes) -> list[bytes]:
    """Return the items of a cassette that `join` made, and none for any other file."""
    found = _WHOLE.fullmatch(cassette)
    return re.split(rb"(?m)^(?=- )", found[1])[1:] if found else []


def append(cassette: bytes, item: bytes) -> bytes | None:
    """Return a cassette with one more item and no other change, or None if it is not laid out as VCR.py writes it."""
    if not cassette.strip():
        return join([item])
    cassette = _EMPTY_LIST.sub(b"interactions:", cassette, count=1)
    tail, line_end = read_ending(cassette)
    return cassette.removesuffix(tail) + item.replace(b"\n", line_end) + tail if tail else None


def read_ending(cassette: bytes) -> tuple[bytes, bytes]:
    """Return all that follows a cassette's last item, which is nothing in another layout, and how its lines end."""
    end = cassette.rfind(b"\n" + _TAIL.strip()) + 1
    return cassette[end:] if end else b"", b"\r\n" if b"\r\nversion:" in cassette else b"\n"


def _lists(message: HttpRequest | HttpResponse) -> dict[str, list[str]]:
    return {name: [value] for name, value in message.headers.items()}


def _text_if_any(body: bytes) -> str | bytes:
    try:
        return body.decode()
    except UnicodeDecodeError:
        return body


def _dump(value: Json) -> bytes:
    import yaml

    dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
    return yaml.dump(value, Dumper=dumper, sort_keys=False, allow_unicode=True, width=_ONE_LINE, encoding="utf-8")
