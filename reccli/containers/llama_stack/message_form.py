"""How Llama Stack stores a call: as the arguments and the result of an SDK's method."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from reccli.containers.llama_stack import envelope, on_the_wire
from reccli.containers.protocol import (
    MessageForm,
    StoredExchange,
)
from reccli.errors import Refused
from reccli.model import Json, Location, Request
from reccli.wire.patches import Edit, Put, lookup

_CLASS_NAME = "__type__"
_BODY = ("response", "body")


class SdkCalls(MessageForm):
    def as_sent(self, request: Request) -> Request:
        return on_the_wire.as_sent(replace(request, body=self.without_labels(request.body)))

    def as_received(self, stored: StoredExchange) -> StoredExchange | None:
        return on_the_wire.as_received(stored)

    def is_label(self, location: Location) -> bool:
        return location[-1] == _CLASS_NAME or location in (*envelope.TEST_ID_PLACES, ("request", "provider"))

    def without_labels(self, request: Json) -> Json:
        if not isinstance(request, dict) or "test_id" not in request:
            return request
        return {key: value for key, value in request.items() if key != "test_id"}

    def error_edits(self, document: Json, status: int, body: Json, headers: Mapping[str, str]) -> Iterable[Edit]:
        return [(("response",), Put(envelope.failed_response(document, status, body)))]

    def stream_error_edits(self, document: Json, events: Sequence[Json], sse_lines: Sequence[str]) -> Iterable[Edit]:
        stored = document["response"]["body"]
        if not all(isinstance(line, str) for line in stored):
            raise Refused("this recorder cannot replay an error inside a stream", "Give --error or --cut-after alone.")
        return super().stream_error_edits(document, sse_lines, sse_lines)

    def event_type_edits(self, document: Json, event: Location, old: str, new: str) -> Iterable[Edit]:
        index = int(event[2])
        item, before = lookup(document, *_BODY, index), lookup(document, *_BODY, index - 1)
        if isinstance(before, str) and before.startswith("event:"):
            yield (*_BODY, index - 1), Put(before.replace(old, new))
        if name := lookup(item, _CLASS_NAME):  # as in `response_completed_event.ResponseCompletedEvent`
            was, now = old.rpartition(".")[2], new.rpartition(".")[2]
            yield (*_BODY, index, _CLASS_NAME), Put(name.replace(was, now).replace(was.title(), now.title()))

    def request_edits(self, document: Json, method: str | None, url: str | None, body: Json) -> Iterable[Edit]:
        yield from super().request_edits(document, method, url, body)
        request = document["request"]
        if url and "endpoint" in request and not url.endswith(str(request["endpoint"])):
            yield ("request", "endpoint"), Put("/" + url.partition("://")[2].partition("/")[2])
        if request.get("model") and request["model"] == lookup(request, "body", "model"):
            yield ("request", "model"), Put(lookup(body, "model"))

    def placeholder(self, secret: str, location: Location, usual: str) -> str | None:
        if location[-1:] == (_CLASS_NAME,):  # replay imports that class
            return None
        if location == ("request", "url") and "bedrock" in secret:  # a host with this word is hashed differently
            return f"{usual}-bedrock"
        return usual
