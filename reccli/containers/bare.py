"""A response body with nothing around it. Any file could be one, so it counts only if a dialect knows it."""

from reccli.containers import bodies
from reccli.containers.sides import Side, capture
from reccli.containers.source import Node, Source, Tape
from reccli.wire.patches import apply

NAME = "bare"


def read(source: Source) -> Tape | None:
    if source.root.value is not None:
        return Tape(NAME, [capture(Side(), Side(body=bodies.structured(source.root)))], source.store)
    body = bodies.stored(Node(source.data), source.allowance)
    if body.frames.framing in ("text", "binary"):
        return None
    return Tape(NAME, [capture(Side(), Side(body=body))], lambda patch: bytes(apply(None, patch)))
