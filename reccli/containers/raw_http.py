"""Raw HTTP: a response alone, as `curl -i` saves it, or requests and responses in sequence."""

from collections import deque
from collections.abc import Iterator, Sequence

from reccli.containers import bodies, headers
from reccli.containers.http_fields import HttpFields, capture
from reccli.containers.source import Node, Source, StoredExchange, StoredFile
from reccli.model import Problem
from reccli.wire import http
from reccli.wire.patches import Patch, children
from reccli.wire.splices import splice


def read(source: Source) -> StoredFile | None:
    data = source.data
    if not http.START_LINE.match(data, http.skip_space(data, 0)):
        return None
    messages = http.read_all(data)
    if not any(message.status for message in messages):  # a REST client's file of requests
        return None

    def store(patch: Patch) -> bytes:
        return splice(
            data, [found for i, change in children(patch) for found in http.splices(data, messages[i], change)]
        )

    return StoredFile("http", list(captures(source, messages)), store)


def captures(source: Source, messages: Sequence[http.Message]) -> Iterator[StoredExchange]:
    """Pair the messages. Edits come back keyed by the index of their message."""
    waiting: deque[HttpFields] = deque()
    for index, message in enumerate(messages):
        if _is_preamble(message):
            continue
        node = Node(message.as_tree(), (index,))
        side = HttpFields(
            method=node.at("method"),
            url=node.at("url"),
            status=node.at("status"),
            headers=headers.pairs(node.at("headers")),
            body=bodies.stored(node.at("body"), source.budget),
        )
        if message.status is None:
            waiting.append(side)
            continue
        problem = message.problem
        if problem and problem.code == "cut-short" and side.body and side.body.frames.stops:
            problem = None  # clients hang up at [DONE]
        yield capture(waiting.popleft() if waiting else HttpFields(), side, [problem] if problem else [])
    for request in waiting:
        yield capture(request, HttpFields(), [Problem("cut-short", "the request has no response")])


def _is_preamble(message: http.Message) -> bool:
    """A `100 Continue`, or the making of a proxy's tunnel."""
    tunnel = (
        message.line["method"] == b"CONNECT" or (message.line["reason"] or b"").lower() == b"connection established"
    )
    return tunnel or message.status in (100, 102, 103)
