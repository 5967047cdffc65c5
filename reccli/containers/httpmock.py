"""Recordings of Rust's httpmock: a YAML document for each exchange."""

from reccli.containers.common import bodies, headers
from reccli.containers.common.http_fields import HttpFields, exchange, with_own
from reccli.containers.common.source import Source
from reccli.containers.common.syntaxes import YAML_PREAMBLE, Language, Syntax, line_starting
from reccli.containers.protocol import Container, StoredFile
from reccli.model import Json
from reccli.wire.nodes import Node

_OPENING = YAML_PREAMBLE + rb"when:\r?\n +(?:path|method):"


class HttpMock(Container):
    name = "httpmock"
    entries_at = ()
    syntaxes = (Syntax(Language.YAML_DOCUMENTS, _OPENING, rb"\nthen:|\n +method: [A-Z]+\s", yaml_version="1.2"),)
    text_marks = (line_starting(b"when:") + rb"\s+path: \S+\s+method: [A-Z]+\s",)
    replay_matches = frozenset(("url", "headers", "body"))

    def read(self, source: Source) -> StoredFile | None:
        if not source.root.at(0).has("when", "then"):
            return None
        found = []
        for entry in source.root.items():
            if entry.value is not None:
                stored = exchange(_fields(source, entry.at("when")), _fields(source, entry.at("then")), entry)
                found.append(with_own(stored, "query_param", entry.at("when", "query_param")))
        return StoredFile(self, found, source.store)

    def own_fields(self, document: Json) -> dict[str, Json]:
        return {"query_param": document["request"].get("query_param")}


def _fields(source: Source, message: Node) -> HttpFields:
    body = message.first("body", "json_body")
    is_binary = message.get("body_encoding") == "base64"
    return HttpFields(
        method=message.at("method"),
        url=message.at("path"),
        status=message.at("status"),
        headers=headers.pairs(message.at("header")),
        body=bodies.in_base64(body, source.budget) if is_binary else bodies.stored(body, source.budget),
    )


CONTAINER = HttpMock()
