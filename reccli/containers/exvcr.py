"""Cassettes of Elixir's ExVCR."""

import base64

from reccli.containers.common import bodies, headers
from reccli.containers.common.http_fields import HttpFields, exchanges_in
from reccli.containers.common.source import Source
from reccli.containers.common.syntaxes import yaml_with
from reccli.containers.protocol import Container, StoredFile
from reccli.wire.nodes import Node

_ERLANG_BINARY = b"\x83m"  # then four bytes of length


class ExVcr(Container):
    name = "exvcr"
    syntaxes = (yaml_with(b"request_body", opening=rb"- +re(?:quest|sponse):"),)
    entries_at = ()
    json_marks = (rb'\A\s*\[\s*\{\s*"request"\s*:\s*\{\s*"(?:body|headers|method|options|url)"',)
    replay_matches = frozenset(("url",))

    def read(self, source: Source) -> StoredFile | None:
        first = source.root.at(0)
        if not first.at("request").has("url", "method") or not first.at("response").has("status_code"):
            return None
        return StoredFile(self, exchanges_in(source.root, source, _fields), source.store)


def _fields(source: Source, message: Node) -> HttpFields:
    node = message.at("body")
    if not node.value and message.get("request_body"):
        node = message.at("request_body")
    if message.get("binary"):
        body = bodies.encoded(node, source.budget, _from_term, _as_term)
    else:
        body = bodies.stored(node, source.budget)
    return HttpFields(
        method=message.at("method"),
        url=message.at("url"),
        status=message.at("status_code"),
        headers=headers.mapping(message.at("headers"), lists=False),
        body=body,
    )


def _from_term(text: str) -> bytes:
    return base64.b64decode(text)[len(_ERLANG_BINARY) + 4 :]


def _as_term(data: bytes) -> str:
    return base64.b64encode(_ERLANG_BINARY + len(data).to_bytes(4) + data).decode()


CONTAINER = ExVcr()
