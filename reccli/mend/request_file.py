"""Reads one request from a file: a JSON body, a raw HTTP request, or the first request of any recording."""

from reccli.errors import NotARecording, ReccliError, about
from reccli.model.sent import MISS, SentRequest
from reccli.project import load
from reccli.recording import reading
from reccli.wire import body, encoding, json_text, packing


def read(file: str) -> SentRequest:
    with about(file):
        data = load.read_bytes(file)
        try:
            requests = [exchange.request for exchange in reading.read(file, data).exchanges]
        except NotARecording:
            requests = []
        for request in requests:
            if request.body is not None:
                return SentRequest(MISS, None, request.method, request.url, request.body)
        plain = _without_head(encoding.plain(data))
        value = body.read(plain, packing.UnpackBudget()).frames.value
        if not isinstance(value, dict) and body.STARTS_AS_JSON.match(plain):
            value = json_text.parse(plain)  # which says where it is broken
        if not isinstance(value, dict):
            raise ReccliError("it holds no request", "Give a request's JSON body, or a capture that has one.")
        return SentRequest(MISS, None, None, None, value)


def _without_head(data: bytes) -> bytes:
    if data.startswith(b"POST "):
        return data.replace(b"\r\n", b"\n").partition(b"\n\n")[2]
    return data
