"""VCR.py cassettes, in YAML or JSON, with the layouts of its httpx stub and of pydantic-ai's serializer."""

from collections.abc import Sequence

from reccli.containers import new_cassettes
from reccli.containers.common import bodies, headers
from reccli.containers.common.http_fields import HttpFields, exchanges_in
from reccli.containers.common.source import Source
from reccli.containers.common.syntaxes import YAML_INTERACTIONS, Syntax, line_starting
from reccli.containers.protocol import Container, Ownership, StoredFile
from reccli.model import Location
from reccli.wire.nodes import Node


class VcrPy(Container):
    name = "vcrpy"
    entries_at: Location | None = ("interactions",)
    syntaxes: Sequence[Syntax] = (YAML_INTERACTIONS,)
    json_marks: Sequence[bytes] = (rb'"interactions"',)
    text_marks: Sequence[bytes] = (line_starting(b"interactions:") + rb"\s+- request:\s+(?:body|headers|method|uri):",)
    replay_matches = frozenset(("url",))
    plays_each_once = True

    def read(self, source: Source) -> StoredFile | None:
        entries = source.root.at("interactions")
        is_empty = entries.value == [] and source.root.has("version")
        if not is_empty and not any(entry.at("request").has("uri") for entry in entries.items()):
            return None
        exchanges = exchanges_in(entries, source, fields)
        for position, entry in enumerate(entries.items()):
            if origin := new_cassettes.read_origin(entry):
                exchanges[position] = exchanges[position]._replace(origin=origin)
        return StoredFile(self, exchanges, source.store)

    def likely_owner(self, path: str, head: bytes) -> Ownership | None:
        from reccli.containers.common import pytest_names

        if head[:1].isalpha() and (cassette := pytest_names.parse(path)):  # JSON could name another test inside
            return Ownership(cassette=cassette)
        return None

    def owner(self, path: str, stored: StoredFile) -> Ownership:
        from reccli.containers.common import pytest_names

        if any(exchange.origin for exchange in stored.exchanges):
            return Ownership(shared="it is a result of `reccli rerun`, which no test replays")
        if cassette := pytest_names.parse(path):
            return Ownership(cassette=cassette)
        return Ownership(shared="its path names no test by pytest-recording's or pytest-vcr's rule")

    def advise_on_masking(self) -> str:
        return "VCR.py needs a `before_record_request` that replaces the value, if it matches on that part"


def fields(source: Source, message: Node) -> HttpFields:
    status = message.at("status", "code")
    if message.has("status_code"):
        status = message.at("status_code")
    return HttpFields(
        method=message.at("method"),
        url=message.at("uri"),
        status=status,
        headers=headers.mapping(message.at("headers")),
        body=_body(source, message),
    )


def _body(source: Source, message: Node) -> bodies.StoredBody:
    if message.has("parsed_body"):
        return bodies.structured(message.at("parsed_body"))
    body = message.at("content" if message.has("content") else "body")
    if body.has("parsed_body"):  # NeMo Guardrails', in which a stream is the list of its events
        return bodies.structured(body.at("parsed_body"))
    if body.has("string"):
        body = body.at("string")
    elif isinstance(body.get("state", 0), bytes | str):  # a file-like object, which PyYAML stores by its state
        body = body.at("state", 0)
    elif isinstance(body.get("args", 0), list):  # an iterator, stored as the call `iter([...])`
        return bodies.in_pieces(body.at("args", 0), source.budget)
    return bodies.stored(body, source.budget)


CONTAINER = VcrPy()
