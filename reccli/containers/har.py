"""HAR files, from Polly.js or a browser's network panel."""

from reccli.containers import bodies, headers
from reccli.containers.http_fields import HttpFields, capture
from reccli.containers.source import Node, Source, StoredExchange, StoredFile
from reccli.model import Summary


def read(source: Source) -> StoredFile | None:
    entries = source.root.at("log", "entries")
    if not isinstance(entries.value, list) or not all(entry.has("request") for entry in entries.items()):
        return None
    cookies = [
        str(cookie.at("value").value)
        for entry in entries.items()
        for side in ("request", "response")
        for cookie in entry.at(side, "cookies").items()
    ]
    return StoredFile("har", [_capture(source, entry) for entry in entries.items()], source.store, cookies)


def _capture(source: Source, entry: Node) -> StoredExchange:
    found = capture(_side(source, entry.at("request"), "postData"), _side(source, entry.at("response"), "content"))
    if isinstance(messages := entry.at("_webSocketMessages").value, list):
        return found._replace(
            summary=Summary("websocket", f"WebSocket session, {len(messages)} frames", value=messages)
        )
    return found


def _side(source: Source, message: Node, key: str) -> HttpFields:
    return HttpFields(
        method=message.at("method"),
        url=message.at("url"),
        status=message.at("status"),
        headers=headers.pairs(message.at("headers")),
        body=bodies.stored(message.at(key, "text"), source.budget) if message.at(key).has() else None,
        sizes=[message.at("bodySize"), message.at(key, "size")],
    )
