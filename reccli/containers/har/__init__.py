"""HAR files, from Polly.js or a browser's network panel."""

from reccli.containers.common import bodies, headers
from reccli.containers.common.http_fields import HttpFields, exchange, noting_a_cut
from reccli.containers.common.source import Source
from reccli.containers.common.syntaxes import YAML_PREAMBLE, Language, Syntax, yaml_with
from reccli.containers.har import polly
from reccli.containers.protocol import Container, StoredExchange, StoredFile
from reccli.model import Summary
from reccli.wire.nodes import Node


class Har(Container):
    name = "har"
    syntaxes = (
        Syntax(Language.YAML, YAML_PREAMBLE + rb"log:\r?\n +(?:_recordingName|creator):", rb" entries:"),
        yaml_with(b"request", opening=rb"log:\r?\n"),
    )
    entries_at = ("log", "entries")
    json_marks = (
        rb'"startedDateTime"',
        rb'\A\s*\{\s*"log"\s*:\s*\{\s*"(?:_recordingName|creator|entries|pages|version)"',
    )
    replay_matches = frozenset(("url", "headers", "body"))  # as Polly.js does by default

    def read(self, source: Source) -> StoredFile | None:
        entries = source.root.at("log", "entries")
        if not isinstance(entries.value, list):
            return None
        complete = entries.value[:-1] if source.syntax else entries.value  # YAML may stop within the last
        if not all(isinstance(entry, dict) and "request" in entry for entry in complete):
            return None
        exchanges, cookies = [], []
        for entry in entries.items():
            exchanges.append(noting_a_cut(source, _exchange(source, entry)))
            for cookie in (*entry.at("request", "cookies").items(), *entry.at("response", "cookies").items()):
                cookies.append(str(cookie.get("value")))
        return StoredFile(self, exchanges, source.store, cookies)


def _exchange(source: Source, entry: Node) -> StoredExchange:
    request = _fields(source, entry.at("request"), "postData")
    found = exchange(request, _fields(source, entry.at("response"), "content"), entry)
    found = found._replace(lookup_key=polly.lookup_key(entry, request.get("headers")))
    messages = entry.get("_webSocketMessages")
    if not isinstance(messages, list):
        return found
    return found._replace(summary=Summary("websocket", f"WebSocket session, {len(messages)} frames", value=messages))


def _fields(source: Source, message: Node, body_key: str) -> HttpFields:
    body = None
    if message.at(body_key).has("textJSON"):  # parsed by a persister of the project's own, for readable diffs
        body = bodies.structured(message.at(body_key, "textJSON"))
    elif message.at(body_key).has():
        body = bodies.stored(message.at(body_key, "text"), source.budget)
    return HttpFields(
        method=message.at("method"),
        url=message.at("url"),
        status=message.at("status"),
        headers=headers.pairs(message.at("headers")),
        body=body,
        sizes=[message.at("bodySize"), message.at(body_key, "size")],
    )


CONTAINER = Har()
