"""Llama Stack / OGX recordings: one JSON file per exchange, named after the hash of its request."""

import json
from itertools import accumulate

from reccli.containers.source import Source, StoredExchange, StoredFile
from reccli.errors import Damaged
from reccli.model import Failure, Json, Location
from reccli.wire import json_text, sse
from reccli.wire.frames import Frames
from reccli.wire.patches import lookup

NAME = "llama-stack"

_BODY: Location = ("response", "body")


def read(source: Source) -> StoredFile | None:
    document = source.root.value
    if not _is_envelope(document):
        return None
    loaded = _with_ids_mapped(document)
    request, response = loaded["request"], loaded["response"]
    body = response.get("body")
    if isinstance(lookup(body, 0), str) and all(isinstance(line, str) for line in body):
        frames, lines = _sse_lines(body)
    else:
        value = [_unwrap(item) for item in body] if isinstance(body, list) else _unwrap(body)
        frames = Frames("json", value, is_stream=isinstance(body, list) and bool(response.get("is_streaming")))
        lines = []

    def locate(event: int) -> Location:
        place = (*_BODY, lines[event] if lines else event) if isinstance(body, list) else _BODY
        return place if lookup(document, *place, "__data__") is None else (*place, "__data__")

    request_at: Location = ("request", *(key for key in ("body", "payload") if key in request))[:2]
    status = response.get("status")
    capture = StoredExchange(
        document,
        source.root.write,
        frames,
        locate,
        request=lookup(loaded, *request_at),
        request_at=request_at,
        method=_string(request.get("method")),
        url=_string(request.get("url")) or _string(request.get("endpoint")),
        status=status if isinstance(status, int) else None,
        test_id=_string(loaded.get("test_id")) or _string(request.get("test_id")),
        error=_exception(response) if response.get("is_exception") else None,
    )
    return StoredFile(NAME, [capture], source.store)


def _is_envelope(document: Json) -> bool:
    request, response = lookup(document, "request"), lookup(document, "response")
    if not isinstance(request, dict) or not (isinstance(response, dict) or "test_id" in document):
        return False
    if not isinstance(response, dict):
        raise Damaged("a Llama Stack recording without a response", "Record it again.")
    return "is_streaming" in response or ("body" in response and ("endpoint" in request or "test_id" in document))


def _string(value: Json) -> str | None:
    return value if isinstance(value, str) and value else None


def _unwrap(value: Json) -> Json:
    return value.get("__data__", value) if type(value) is dict else value


def _with_ids_mapped(document: Json) -> Json:
    """The recorder replaces each original id throughout the file's text when it loads it."""
    mapping = document.get("id_normalization_mapping")
    if not mapping or not isinstance(mapping, dict):
        return document
    texts = {part: json.dumps(document[part]) for part in ("request", "response")}
    for replacement, original in mapping.items():
        if _string(original):
            old, new = json.dumps(original)[1:-1], json.dumps(replacement)[1:-1]
            texts = {part: text.replace(old, new) for part, text in texts.items()}
    mapped = document | {part: json_text.parse(text.encode()) for part, text in texts.items()}
    if not _is_envelope(mapped):
        raise Damaged("its id_normalization_mapping replaces part of the envelope itself", "Correct the mapping.")
    return mapped


def _sse_lines(lines: list[str]) -> tuple[Frames, list[int]]:
    """A raw HTTP stream is stored as its lines. Also gives the line that each event is on."""
    encoded = [line.rstrip("\r\n").encode("utf-8", "surrogatepass") + b"\n" for line in lines]
    frames = sse.read(b"".join(encoded)) or Frames("text", "\n".join(lines))
    line_at = {start: index for index, start in enumerate(accumulate(map(len, encoded), initial=0))}
    return frames, [line_at.get(start, 0) for start in frames.starts]


def _exception(response: Json) -> Failure:
    data = response.get("exception_data")
    message = lookup(data, "body", "message") or lookup(data, "message") or response.get("exception_message")
    status = lookup(data, "status_code")
    return Failure(
        str(message or "an exception"), _string(lookup(data, "type")), status if isinstance(status, int) else None
    )
