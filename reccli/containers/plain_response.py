"""A home-made recording: one object with `status`, `headers` and `body`."""

from reccli.containers import bodies, headers
from reccli.containers.sides import Side, capture
from reccli.containers.source import Source, Tape


def read(source: Source) -> Tape | None:
    root = source.root
    if not root.has("status", "headers", "body") or not isinstance(root.value["headers"], dict):
        return None
    response = Side(
        status=root.at("status"),
        headers=headers.mapping(root.at("headers"), lists=False),
        body=bodies.stored(root.at("body"), source.allowance),
    )
    return Tape("status-headers-body", [capture(Side(), response)], source.store)
