"""nock fixtures."""

from reccli.containers import bodies, headers
from reccli.containers.sides import Joined, Side, capture
from reccli.containers.source import Capture, Node, Source, Tape


def read(source: Source) -> Tape | None:
    if not isinstance(source.root.value, list) or not source.root.at(0).has("scope", "path", "status"):
        return None
    return Tape("nock", [_capture(source, entry) for entry in source.root.items()], source.store)


def _capture(source: Source, entry: Node) -> Capture:
    raw = entry.at("rawHeaders" if entry.has("rawHeaders") else "headers")
    return capture(
        Side(
            method=entry.at("method"),
            url=Joined(entry.at("scope"), entry.at("path")),
            headers=headers.mapping(entry.at("reqheaders"), lists=False),
            body=bodies.stored(entry.at("body"), source.allowance),
        ),
        Side(
            status=entry.at("status"),
            headers=headers.flat(raw) if isinstance(raw.value, list) else headers.mapping(raw, lists=False),
            body=bodies.stored(entry.at("response"), source.allowance),
        ),
    )
