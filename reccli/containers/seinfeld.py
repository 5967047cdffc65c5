"""Cassettes of Braintrust's seinfeld. A large body is a blob beside the cassette, named by its hash."""

import hashlib
import posixpath
from functools import partial
from pathlib import PurePath

from reccli.containers.common import bodies, headers
from reccli.containers.common.http_fields import HttpFields, exchanges_in
from reccli.containers.common.source import Source
from reccli.containers.common.syntaxes import yaml_with
from reccli.containers.protocol import Container, StoredFile
from reccli.wire.nodes import Node
from reccli.wire.patches import Edit, Put


class Seinfeld(Container):
    name = "seinfeld"
    syntaxes = (yaml_with(b"matchKey"),)
    entries_at = ("entries",)
    json_marks = (rb'"matchKey"',)
    replay_matches = frozenset(("url",))

    def read(self, source: Source) -> StoredFile | None:
        entries = source.root.at("entries")
        if not entries.at(0).has("matchKey", "request", "response"):
            return None
        return StoredFile(self, exchanges_in(entries, source, _fields), source.store)

    def recordings_for_bodies(self, folder: PurePath) -> PurePath | None:
        if not folder.name.endswith(".cassette.blobs"):
            return None
        return folder.with_suffix(".json")


def _fields(source: Source, message: Node) -> HttpFields:
    return HttpFields(
        method=message.at("method"),
        url=message.at("url"),
        status=message.at("status"),
        headers=headers.mapping(message.at("headers"), lists=False),
        body=_body(source, message.at("body")),
    )


def _body(source: Source, body: Node) -> bodies.StoredBody:
    kind = body.get("kind")
    if kind == "sse":
        return bodies.in_pieces(body.at("chunks"), source.budget, "\n\n")
    if kind == "base64":
        return bodies.in_base64(body.at("value"), source.budget)
    if kind == "binary":
        return bodies.attached(source, str(body.get("path")), partial(_renamed, body))
    return bodies.stored(body.at("value"), source.budget)


def _renamed(body: Node, data: bytes) -> tuple[str, list[Edit]]:
    digest = hashlib.sha256(data).hexdigest()
    name = posixpath.join(posixpath.dirname(body.get("path")), f"{digest}.bin")
    return name, [*body.at("path").write(Put(name)), *body.at("sha256").write(Put(digest))]


CONTAINER = Seinfeld()
