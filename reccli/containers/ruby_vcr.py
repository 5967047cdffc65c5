"""Ruby VCR cassettes, in YAML or JSON."""

from reccli.containers import bodies, headers
from reccli.containers.http_fields import HttpFields, capture
from reccli.containers.source import Node, Source, StoredFile


def read(source: Source) -> StoredFile | None:
    interactions = source.root.at("http_interactions")
    if not isinstance(interactions.value, list):
        return None
    captures = [
        capture(_side(source, entry.at("request")), _side(source, entry.at("response")))
        for entry in interactions.items()
    ]
    return StoredFile("ruby-vcr", captures, source.store)


def _side(source: Source, message: Node) -> HttpFields:
    body = message.at("body")
    return HttpFields(
        method=message.at("method"),
        url=message.at("uri"),
        status=message.at("status", "code"),
        headers=headers.mapping(message.at("headers")),
        body=bodies.stored(body.at("base64_string" if body.has("base64_string") else "string"), source.budget),
    )
