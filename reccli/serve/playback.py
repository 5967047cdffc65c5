"""Turns a stored response back into the HTTP response that its client received."""

import re
from collections.abc import Mapping

from reccli.containers.common import headers as stored_headers
from reccli.containers.protocol import Container, StoredExchange
from reccli.dialects import framing
from reccli.dialects.framing import CONTENT_TYPES, Framed
from reccli.errors import ReccliError
from reccli.model import Json
from reccli.recording.exchanges import LocatedExchange
from reccli.recording.reading import Recording
from reccli.serve.responses import Playback
from reccli.wire import body, json_text, packing

_NOT_SENT_AGAIN = re.compile(
    r"connection|keep-alive|upgrade|trailer|transfer-encoding|content-(length|encoding|md5)"  # of one connection
    r"|date|server|set-cookie|alt-svc|strict-transport-security|access-control-.*"  # of the real server
)
_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_VALUE = re.compile(r"[ -~]*")
_NOT_PLAIN_HTTP = ("grpc", "websocket")


def find_obstacle(container: Container, stored: StoredExchange) -> str | None:
    """Return the reason why an exchange's response cannot be sent, or None."""
    received = container.message_form.as_received(stored)
    if received is None:
        return "the response is an SDK's or a logger's account of it, not what the server sent"
    if (stored.summary and stored.summary.kind in _NOT_PLAIN_HTTP) or not 200 <= (received.status or 200) <= 599:
        return "it is not a plain HTTP exchange"
    if (stored.problems and received.status is None) or (stored.response.problems and stored.response.value is None):
        return "the response is damaged or missing"
    return None


def make_playback(recording: Recording, located: LocatedExchange) -> Playback:
    """Return an exchange's response as it is sent."""
    if obstacle := find_obstacle(recording.container, located.stored):
        raise ReccliError(obstacle, file=recording.file)
    exchange, stored = located.exchange, recording.container.message_form.as_received(located.stored)
    assert stored
    status, frames = stored.status or 200, stored.response
    is_stream = exchange.streamed or frames.is_stream
    is_cut = any(problem.code == "cut-short" for problem in exchange.problems)
    headers = select_headers(exchange.headers)
    content_type, data = _recall_body(stored, located, is_stream=is_stream, is_cut=is_cut)
    if data and ("content-type" not in headers or (is_stream and not frames.data)):
        headers["content-type"] = content_type
    return Playback(status, headers, data, is_stream, is_cut)


def _recall_body(stored: StoredExchange, located: LocatedExchange, *, is_stream: bool, is_cut: bool) -> Framed:
    frames, exchange = stored.response, located.exchange
    is_encoded = any(name.lower() == "content-encoding" for name in exchange.headers)
    if exchange.kind == "unknown" and frames.packing[:1] == ["gzip"] and not is_encoded:  # the download of an archive
        return Framed(CONTENT_TYPES["binary"], frames.packed)
    if frames.data or frames.value is None:
        return Framed(CONTENT_TYPES.get(frames.framing, CONTENT_TYPES["binary"]), frames.data)
    if is_stream:
        return framing.frame_stream(located.dialect, stored.url or "", frames.events, is_cut=is_cut)
    return Framed(CONTENT_TYPES["json"], json_text.dump_each([frames.value])[0])


def select_headers(headers: Mapping[str, Json]) -> dict[str, str]:
    """Return the headers of a response that hold for a client of another server too."""
    selected = {}
    for name, value in headers.items():
        text = ", ".join(stored_headers.as_strings(value)).strip()
        if _NAME.fullmatch(name) and _VALUE.fullmatch(text) and not _NOT_SENT_AGAIN.fullmatch(name.lower()):
            selected[name.lower()] = text
    return selected


def reframe_for(url: str, recorded_url: str, playback: Playback) -> Playback:
    """Return a stream in the framing that a client asks for, where the API gives a choice."""
    wants_sse = framing.asks_for_sse(url)
    if wants_sse is None or playback.status != 200:
        return playback
    is_array = playback.body.lstrip().startswith(b"[")
    is_as_asked = not is_array if wants_sse else not framing.asks_for_sse(recorded_url)
    if is_as_asked:
        return playback
    content_type, data = framing.frame_as_asked(url, body.read(playback.body, packing.UnpackBudget()).frames.events)
    return playback._replace(headers={**playback.headers, "content-type": content_type}, body=data)
