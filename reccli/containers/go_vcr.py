"""go-vcr cassettes."""

from reccli.containers import bodies, headers
from reccli.containers.http_fields import HttpFields, capture
from reccli.containers.source import Node, Source, StoredFile


def read(source: Source) -> StoredFile | None:
    entries = list(source.root.at("interactions").items())
    if not any(entry.at("request").has("url") and entry.at("response").has("code") for entry in entries):
        return None
    captures = [capture(_side(source, entry.at("request")), _side(source, entry.at("response"))) for entry in entries]
    return StoredFile("go-vcr", captures, source.store)


def _side(source: Source, message: Node) -> HttpFields:
    return HttpFields(
        method=message.at("method"),
        url=message.at("url"),
        status=message.at("code"),
        headers=headers.mapping(message.at("headers")),
        body=bodies.stored(message.at("body"), source.budget),
        sizes=[message.at("content_length")],
    )
