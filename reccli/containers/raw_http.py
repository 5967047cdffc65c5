"""Raw HTTP: a response alone, as `curl -i` saves it, or requests and responses in sequence."""

from collections import deque
from collections.abc import Sequence
from functools import partial

from reccli.containers.common import bodies, headers
from reccli.containers.common.http_fields import HttpFields, exchange
from reccli.containers.common.source import Source
from reccli.containers.protocol import Container, StoredExchange, StoredFile
from reccli.model import Problem
from reccli.wire import http
from reccli.wire.nodes import Node
from reccli.wire.patches import REMOVE, Patch, children
from reccli.wire.splices import splice


class RawHttp(Container):
    name = "http"
    text_marks = (rb"\A\s*+" + http.START_LINE.pattern,)

    def read(self, source: Source) -> StoredFile | None:
        data = source.data
        if not http.START_LINE.match(data, http.skip_space(data, 0)):
            return None
        messages = http.read_all(data)
        if not any(message.status for message in messages):  # a REST client's file of requests
            return None
        return StoredFile(self, exchanges(source, messages), partial(_store, data, messages))


def _store(data: bytes, messages: list[http.Message], patch: Patch) -> bytes:
    splices = []
    for index, change in children(patch):
        message = messages[index]
        if change is REMOVE:
            splices.append((message.line.start(), http.skip_space(data, message.end), b""))
        else:
            splices += http.splices(data, message, change)
    return splice(data, splices)


def exchanges(source: Source, messages: Sequence[http.Message]) -> list[StoredExchange]:
    """Pair each request with its response.

    An exchange's edits are keyed by the index of the message that they change.
    """
    found = []
    requests: deque[Node] = deque()
    for index, message in enumerate(messages):
        if _is_preamble(message):
            continue
        node = Node(message.as_tree(), (index,))
        if message.status is None:
            requests.append(node)
            continue
        if requests:
            request = requests.popleft()
            answered = exchange(_fields(source, request), _fields(source, node), request, node)
        else:
            answered = exchange(HttpFields(), _fields(source, node), node)
        problem = message.problem
        if problem and not (problem.code == "cut-short" and answered.response.stops):  # clients hang up at [DONE]
            answered = answered._replace(problems=[problem])
        found.append(answered)
    for request in requests:
        unanswered = exchange(_fields(source, request), HttpFields(), request)
        found.append(unanswered._replace(problems=[Problem("cut-short", "the request has no response")]))
    return found


def _fields(source: Source, message: Node) -> HttpFields:
    return HttpFields(
        method=message.at("method"),
        url=message.at("url"),
        status=message.at("status"),
        headers=headers.pairs(message.at("headers")),
        body=bodies.stored(message.at("body"), source.budget),
    )


def _is_preamble(message: http.Message) -> bool:
    """Tell whether a message only precedes the exchange, as a `100 Continue` or a proxy's CONNECT does."""
    reason = (message.line["reason"] or b"").lower()
    is_tunnel = message.line["method"] == b"CONNECT" or reason == b"connection established"
    return is_tunnel or message.status in (100, 102, 103)


CONTAINER = RawHttp()
