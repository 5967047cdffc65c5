"""Reads the envelope that the Llama Stack recorder puts around a request and its response."""

import json
from functools import partial
from itertools import accumulate

from reccli.containers.protocol import StoredExchange
from reccli.errors import Damaged
from reccli.model import Failure, Json, Location
from reccli.wire import json_text, sse
from reccli.wire.frames import Frames
from reccli.wire.nodes import Node
from reccli.wire.patches import children, lookup

_BODY: Location = ("response", "body")
TEST_ID_PLACES: tuple[Location, ...] = (("test_id",), ("request", "test_id"))

# Replay reads none of these but the ones that are in the model. `provider_metadata` has the SDK's version.
_KNOWN_FIELDS = {
    "request": ("method", "url", "headers", "body", "payload", "test_id", "provider_metadata"),
    "response": ("body", "is_streaming", "status"),
}


def matches(document: Json) -> bool:
    request, response = lookup(document, "request"), lookup(document, "response")
    if not isinstance(request, dict) or not (isinstance(response, dict) or "test_id" in document):
        return False
    if not isinstance(response, dict):
        raise Damaged("a Llama Stack recording without a response", "Record it again.")
    return "is_streaming" in response or ("body" in response and ("endpoint" in request or "test_id" in document))


def read(root: Node) -> StoredExchange:
    loaded = _with_ids_mapped(root.value)
    request, response = loaded["request"], loaded["response"]
    frames, places = _frames(response)
    request_at = _request_location(request)
    status = response.get("status")
    return StoredExchange(
        root.value,
        root.write,
        frames,
        partial(_locate, root.value, places),
        request=lookup(loaded, *request_at),
        request_at=request_at,
        method=_string(request.get("method")),
        url=_string(request.get("url")) or _string(request.get("endpoint")),
        status=status if isinstance(status, int) else None,
        test_id=_string(loaded.get("test_id")) or _string(request.get("test_id")),
        error=_exception(response),
    )


def own_fields(document: Json) -> dict[str, Json]:
    request, found = document["request"], {}
    for side, known in _KNOWN_FIELDS.items():
        for name, value in document[side].items():
            if name not in known and value is not None:
                found[name] = value
    if _request_location(request) == ("request",):  # all of it is the prompt
        found = {name: value for name, value in found.items() if name not in request}
    if found.get("model") in ("", lookup(request, "body", "model")):
        found.pop("model", None)
    if "endpoint" in found and str(request.get("url")).endswith(str(found["endpoint"])):
        del found["endpoint"]
    body = document["response"].get("body")
    items = body if isinstance(body, list) else [body]
    if classes := {str(item["__type__"]) for item in items if lookup(item, "__type__")}:
        found["__type__"] = ", ".join(sorted(classes))
    return found


def _request_location(request: Json) -> Location:
    for key in ("body", "payload"):
        if key in request:
            return ("request", key)
    return ("request",)


def _frames(response: Json) -> tuple[Frames, list[int] | None]:
    """Return the response's events, and the index of each in the stored list if the two are not one to one."""
    body = response.get("body")
    if not isinstance(body, list):
        return Frames("json", _unwrap([body])[0]), None
    if body and all(isinstance(line, str) for line in body):
        return _sse_lines(body)
    return Frames("json", _unwrap(body), is_stream=bool(response.get("is_streaming"))), None


def _locate(document: Json, places: list[int] | None, event: int) -> Location:
    location = _BODY
    if places:
        location = (*_BODY, places[event])
    elif isinstance(lookup(document, *_BODY), list):
        location = (*_BODY, event)
    if lookup(document, *location, "__data__") is None:
        return location
    return (*location, "__data__")


def _string(value: Json) -> str | None:
    if isinstance(value, str) and value:
        return value
    return None


def _unwrap(values: list[Json]) -> list[Json]:
    return [value.get("__data__", value) if type(value) is dict else value for value in values]


def _with_ids_mapped(document: Json) -> Json:
    """Return the document with its `id_normalization_mapping` applied, as the recorder does when it loads the file."""
    mapping = document.get("id_normalization_mapping")
    if not mapping or not isinstance(mapping, dict):
        return document
    mapped = dict(document)
    for side in ("request", "response"):
        text = json.dumps(document[side])
        for replacement, original in children(mapping):
            if _string(original):
                text = text.replace(json.dumps(original)[1:-1], json.dumps(replacement)[1:-1])
        mapped[side] = json_text.parse(text.encode())
    if not matches(mapped):
        raise Damaged("its id_normalization_mapping replaces part of the envelope itself", "Correct the mapping.")
    return mapped


def _sse_lines(lines: list[str]) -> tuple[Frames, list[int]]:
    """Parse an event stream that is stored as a list of lines. Return its events, and the index of each one's line."""
    encoded = [line.rstrip("\r\n").encode("utf-8", "surrogatepass") + b"\n" for line in lines]
    frames = sse.read(b"".join(encoded)) or Frames("text", "\n".join(lines))
    line_at = {start: index for index, start in enumerate(accumulate(map(len, encoded), initial=0))}
    return frames, [line_at.get(start, 0) for start in frames.starts]


def _exception(response: Json) -> Failure | None:
    if not response.get("is_exception"):
        return None
    data = response.get("exception_data")
    message = lookup(data, "body", "message") or lookup(data, "message") or response.get("exception_message")
    status = lookup(data, "status_code")
    if not isinstance(status, int):
        status = None
    return Failure(str(message or "an exception"), _string(lookup(data, "type")), status)


def failed_response(document: Json, status: int, body: Json) -> Json:
    """Return the stored response of a failed call: a status for a plain HTTP call, and an exception for an SDK call."""
    if "status" in document["response"]:
        return {"status": status, "body": body, "is_streaming": False}
    message = f"Error code: {status} - {body}"
    exception = {
        "category": "provider_sdk",
        "provider": "ollama" if str(document["request"].get("endpoint")).startswith("/api/") else "openai",
        "type": "APIStatusError",
        "message": message,
        "status_code": status,
        "body": body.get("error", body),
    }
    return {
        "body": None,
        "is_streaming": False,
        "is_exception": True,
        "exception_data": exception,
        "exception_message": message,
    }
