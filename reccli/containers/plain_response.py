"""A home-made recording: one object with `status`, `headers` and `body`."""

from reccli.containers import bodies, headers
from reccli.containers.http_fields import HttpFields, capture
from reccli.containers.source import Source, StoredFile


def read(source: Source) -> StoredFile | None:
    root = source.root
    if not root.has("status", "headers", "body") or not isinstance(root.value["headers"], dict):
        return None
    response = HttpFields(
        status=root.at("status"),
        headers=headers.mapping(root.at("headers"), lists=False),
        body=bodies.stored(root.at("body"), source.budget),
    )
    return StoredFile("status-headers-body", [capture(HttpFields(), response)], source.store)
