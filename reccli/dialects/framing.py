"""Frames a list of events as its API streams them, for recorders that store the events and not the bytes."""

import base64
from collections.abc import Sequence
from typing import NamedTuple

from reccli.dialects import (
    Dialect,
    anthropic,
    bedrock_converse,
    cohere_v1,
    cohere_v2,
    gemini,
    gemini_interactions,
    ollama,
    openai_chat,
    openai_completions,
    openai_responses,
)
from reccli.model import Json
from reccli.wire import eventstream, json_text
from reccli.wire.frames import DONE
from reccli.wire.patches import children, lookup

CONTENT_TYPES = {  # by the name of a body's framing
    "json": "application/json",
    "sse": "text/event-stream",
    "json-lines": "application/x-ndjson",
    "aws-event-stream": "application/vnd.amazon.eventstream",
    "text": "text/plain; charset=utf-8",
    "binary": "application/octet-stream",
}

_ONE_A_LINE: Sequence[Dialect] = (ollama, cohere_v1)
_ENDING_IN_DONE: Sequence[Dialect] = (openai_chat, openai_completions)
_NAMING_EACH_EVENT: Sequence[Dialect] = (anthropic, openai_responses, gemini_interactions, cohere_v2)


class Framed(NamedTuple):
    content_type: str
    body: bytes


def frame_stream(dialect: Dialect | None, url: str, stored: Sequence[Json], *, is_cut: bool) -> Framed:
    events = [event for event in stored if event != DONE]
    if bedrock_converse.is_bedrock_url(url):
        return _as_aws_events(events, are_its_own=dialect is bedrock_converse)
    if dialect is gemini:
        return frame_as_asked(url, events)
    if dialect in _ONE_A_LINE:
        return Framed(CONTENT_TYPES["json-lines"], b"".join(line + b"\n" for line in json_text.dump_each(events)))
    has_done = len(events) < len(stored) or (dialect in _ENDING_IN_DONE and not is_cut)
    return _as_sse(events, are_named=dialect in _NAMING_EACH_EVENT, has_done=has_done)


def asks_for_sse(url: str) -> bool | None:
    """Tell whether a URL asks for server-sent events rather than a JSON array. None if its API gives no such choice."""
    path, _, query = url.partition("?")
    if not path.endswith("streamGenerateContent"):
        return None
    return "alt=sse" in query.split("&")


def frame_as_asked(url: str, events: Sequence[Json]) -> Framed:
    if asks_for_sse(url):
        return _as_sse(events, are_named=False, has_done=False)
    return Framed(CONTENT_TYPES["json"], b"[%b]" % b",\n".join(json_text.dump_each(events)))


def _as_sse(events: Sequence[Json], *, are_named: bool, has_done: bool) -> Framed:
    blocks = [b"data: %b\n\n" % line for line in json_text.dump_each(events)]
    for number, event in enumerate(events if are_named else ()):
        name = lookup(event, "type") or lookup(event, "event_type")
        if isinstance(name, str) and name.isprintable():
            blocks[number] = b"event: %b\n%b" % (name.encode(), blocks[number])
    if has_done:
        blocks.append(f"data: {DONE}\n\n".encode())
    return Framed(CONTENT_TYPES["sse"], b"".join(blocks))


def _as_aws_events(events: Sequence[Json], *, are_its_own: bool) -> Framed:
    """Frame Bedrock's own events, each `{name: payload}`, or those of another API, which it carries in base64."""
    if not are_its_own:
        events = [{"chunk": {"bytes": base64.b64encode(line).decode()}} for line in json_text.dump_each(events)]
    frames = []
    for event in events:
        frames += [eventstream.build_event(str(name), json_text.dump(payload)) for name, payload in children(event)]
    return Framed(CONTENT_TYPES["aws-event-stream"], b"".join(frames))
