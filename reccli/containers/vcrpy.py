"""VCR.py cassettes, in YAML or JSON, with the layouts of its httpx stub and of pydantic-ai's serializer."""

from reccli.containers import bodies, headers
from reccli.containers.http_fields import HttpFields, capture
from reccli.containers.source import Node, Source, StoredFile

NAME = "vcrpy"


def read(source: Source) -> StoredFile | None:
    interactions = source.root.at("interactions")
    entries = list(interactions.items())
    is_empty = interactions.value == [] and source.root.has("version")
    if not is_empty and not any(entry.at("request").has("uri") for entry in entries):
        return None
    captures = []
    for entry in entries:
        request, response = entry.at("request"), entry.at("response")
        status = response.at("status_code") if response.has("status_code") else response.at("status", "code")
        captures.append(
            capture(
                _side(source, request)._replace(method=request.at("method"), url=request.at("uri")),
                _side(source, response)._replace(status=status),
            )
        )
    return StoredFile(NAME, captures, source.store)


def _side(source: Source, message: Node) -> HttpFields:
    if message.has("parsed_body"):
        body = bodies.structured(message.at("parsed_body"))
    else:
        node = message.at("content" if message.has("content") else "body")
        body = bodies.stored(node.at("string") if node.has("string") else node, source.budget)
    return HttpFields(headers=headers.mapping(message.at("headers")), body=body)
