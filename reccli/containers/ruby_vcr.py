"""Ruby VCR cassettes, in YAML or JSON."""

from reccli.containers import bodies, headers
from reccli.containers.sides import Side, capture
from reccli.containers.source import Node, Source, Tape


def read(source: Source) -> Tape | None:
    interactions = source.root.at("http_interactions")
    if not isinstance(interactions.value, list):
        return None
    captures = [
        capture(_side(source, entry.at("request")), _side(source, entry.at("response")))
        for entry in interactions.items()
    ]
    return Tape("ruby-vcr", captures, source.store)


def _side(source: Source, message: Node) -> Side:
    body = message.at("body")
    return Side(
        method=message.at("method"),
        url=message.at("uri"),
        status=message.at("status", "code"),
        headers=headers.mapping(message.at("headers")),
        body=bodies.stored(body.at("base64_string" if body.has("base64_string") else "string"), source.allowance),
    )
