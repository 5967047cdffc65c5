"""nock fixtures."""

from reccli.containers import bodies, headers
from reccli.containers.http_fields import HttpFields, Joined, capture
from reccli.containers.source import Node, Source, StoredExchange, StoredFile


def read(source: Source) -> StoredFile | None:
    if not isinstance(source.root.value, list) or not source.root.at(0).has("scope", "path", "status"):
        return None
    return StoredFile("nock", [_capture(source, entry) for entry in source.root.items()], source.store)


def _capture(source: Source, entry: Node) -> StoredExchange:
    raw = entry.at("rawHeaders" if entry.has("rawHeaders") else "headers")
    return capture(
        HttpFields(
            method=entry.at("method"),
            url=Joined(entry.at("scope"), entry.at("path")),
            headers=headers.mapping(entry.at("reqheaders"), lists=False),
            body=bodies.stored(entry.at("body"), source.budget),
        ),
        HttpFields(
            status=entry.at("status"),
            headers=headers.flat(raw) if isinstance(raw.value, list) else headers.mapping(raw, lists=False),
            body=bodies.stored(entry.at("response"), source.budget),
        ),
    )
