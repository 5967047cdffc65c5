"""Cassettes of the go-vcr library."""

from reccli.containers.common import bodies, headers
from reccli.containers.common.http_fields import HttpFields, exchanges_in
from reccli.containers.common.source import Source
from reccli.containers.common.syntaxes import YAML_INTERACTIONS, line_starting
from reccli.containers.protocol import Container, StoredFile
from reccli.wire.nodes import Node


class GoVcr(Container):
    name = "go-vcr"
    entries_at = ("interactions",)
    syntaxes = (YAML_INTERACTIONS,)
    text_marks = (line_starting(b"interactions:") + rb"\s+- id: \d+\s+request:",)
    replay_matches = frozenset(("url", "headers", "body"))
    plays_each_once = True

    def read(self, source: Source) -> StoredFile | None:
        entries = source.root.at("interactions")
        if not any(entry.at("request").has("url") and entry.at("response").has("code") for entry in entries.items()):
            return None
        return StoredFile(self, exchanges_in(entries, source, _fields), source.store)


def _fields(source: Source, message: Node) -> HttpFields:
    return HttpFields(
        method=message.at("method"),
        url=message.at("url"),
        status=message.at("code"),
        headers=headers.mapping(message.at("headers")),
        body=bodies.stored(message.at("body"), source.budget),
        sizes=[message.at("content_length")],
    )


CONTAINER = GoVcr()
