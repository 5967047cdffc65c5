"""A response body with nothing around it. Any file could be one, so it counts only if a dialect knows it."""

from reccli.containers import bodies
from reccli.containers.http_fields import HttpFields, capture
from reccli.containers.source import Node, Source, StoredFile
from reccli.wire.patches import apply

NAME = "bare"


def read(source: Source) -> StoredFile | None:
    if source.root.value is not None:
        return StoredFile(NAME, [capture(HttpFields(), HttpFields(body=bodies.structured(source.root)))], source.store)
    body = bodies.stored(Node(source.data), source.budget)
    if body.frames.framing in ("text", "binary"):
        return None
    return StoredFile(NAME, [capture(HttpFields(), HttpFields(body=body))], lambda patch: bytes(apply(None, patch)))
