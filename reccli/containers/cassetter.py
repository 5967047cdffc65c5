"""Cassettes of the cassetter library, in YAML or TOML. They are named by pytest-recording's rule."""

from reccli.containers.common import bodies, headers
from reccli.containers.common.http_fields import HttpFields, exchanges_in
from reccli.containers.common.source import Source
from reccli.containers.common.syntaxes import YAML_INTERACTIONS, Language, Syntax
from reccli.containers.protocol import StoredFile
from reccli.containers.vcrpy import VcrPy
from reccli.model import Problem
from reccli.wire.nodes import Node


class Cassetter(VcrPy):
    name = "cassetter"
    syntaxes = (
        YAML_INTERACTIONS._replace(also_has=rb"status: +\d{3} *[\r\n,}#]", yaml_version="1.2"),
        Syntax(Language.TOML, rb"(?:#[^\n]*\n|\s)*+version = \d+\s+\[\[interactions\]\]"),
    )
    text_marks = (rb"\[\[interactions\]\]\s+(?:recorded_at = |\[interactions\.request\])",)
    keeps_order = False  # where it matches on the body, it sorts them

    def read(self, source: Source) -> StoredFile | None:
        entries = source.root.at("interactions")
        first = entries.at(0)
        if not first.at("request").has("uri") or type(first.get("response", "status")) is not int:
            return None
        stored = StoredFile(self, exchanges_in(entries, source, _fields), source.store)
        if source.root.get("grpc_interactions") or source.root.get("ws_interactions"):
            return stored.warned(Problem("unknown-dialect", "the file's gRPC and WebSocket traffic is not read"))
        return stored

    def advise_on_masking(self) -> str:
        return "cassetter needs the field in `ignore_json_paths`, or a `before_record_request` that replaces the value"


def _fields(source: Source, message: Node) -> HttpFields:
    return HttpFields(
        method=message.at("method"),
        url=message.at("uri"),
        status=message.at("status"),
        headers=headers.mapping(message.at("headers")),
        body=_body(source, message),
    )


def _body(source: Source, message: Node) -> bodies.StoredBody:
    kind, content = message.get("body", "type"), message.at("body", "content")
    if message.has("body_type"):
        kind, content = message.get("body_type"), message.at("body_content")
    if kind == "binary":
        return bodies.encoded(content, source.budget, bytes.fromhex, bytes.hex)
    if kind == "json" and not (source.syntax and source.syntax.language is Language.TOML):
        return bodies.structured(content)
    return bodies.stored(content, source.budget)


CONTAINER = Cassetter()
