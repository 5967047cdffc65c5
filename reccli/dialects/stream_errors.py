"""The events with which each API reports an error once its stream has begun, and its status can no longer change."""

from collections.abc import Sequence
from typing import NamedTuple

from reccli import dialects
from reccli.dialects import (
    Dialect,
    anthropic,
    anthropic_text,
    cohere_v1,
    cohere_v2,
    dashscope,
    gemini_interactions,
    llm_engine,
    openai_responses,
    text_streams,
    watsonx,
    workers_ai,
)
from reccli.dialects.common.error_replies import name_for_status
from reccli.model import Json
from reccli.wire import eventstream, json_text
from reccli.wire.patches import children, lookup

_NAMING_THE_ERROR: Sequence[Dialect] = (
    anthropic,
    anthropic_text,
    dashscope,
    watsonx,
    workers_ai,
    text_streams.REPLICATE,
)
_AWS_EXCEPTIONS = {
    400: "validationException",
    408: "modelTimeoutException",
    424: "modelStreamErrorException",
    429: "throttlingException",
    500: "internalServerException",
    503: "serviceUnavailableException",
}
_RESPONSES_CODES = {400: "invalid_prompt", 429: "rate_limit_exceeded", 500: "server_error"}


class Event(NamedTuple):
    data: Json
    name: str | None = None  # for the `event:` field of SSE

    def framed(self, framing: str, newline: bytes) -> bytes:
        if framing == "aws-event-stream":
            frames = [eventstream.build_event(str(name), json_text.dump(value)) for name, value in children(self.data)]
            return b"".join(frames)
        if framing == "sse":
            return newline.join([*map(str.encode, self.sse_lines()), b"", b""])
        return json_text.dump(self.data) + newline

    def sse_lines(self) -> list[str]:
        lines = [f"event: {self.name}"] if self.name else []
        return [*lines, f"data: {json_text.dump(self.data).decode()}"]


def list_events(dialect: Dialect, framing: str, sent: Sequence[Json], status: int, message: str) -> list[Event]:
    """Return the events that end a stream with an error, after the events that were `sent`."""
    if framing == "aws-event-stream":
        return [Event({name_for_status(_AWS_EXCEPTIONS, status): {"message": message}})]
    body = dialects.error_reply(dialect, None, status, message).body
    if dialect is openai_responses:
        return _fail_response(sent, body["error"] | {"code": name_for_status(_RESPONSES_CODES, status)})
    if dialect is gemini_interactions:
        error = {"code": body["error"]["status"].lower(), "message": message}
        return [Event({"event_type": "error", "error": error}, "error")]
    if dialect is cohere_v2:
        return [Event({"type": "message-end", "delta": {"finish_reason": "ERROR", "error": message}}, "message-end")]
    if dialect is cohere_v1:
        text = "".join(event["text"] for event in sent if lookup(event, "event_type") == "text-generation")
        end = {"is_finished": True, "event_type": "stream-end", "finish_reason": "ERROR"}
        return [Event(end | {"response": {"text": text}, "error": message})]
    if dialect is llm_engine:
        failure = {"status_code": status, "content": {"error": message, "timestamp": "1970-01-01 00:00:00"}}
        return [Event({"request_id": lookup(sent, 0, "request_id") or "", "output": None, "error": failure})]
    return [Event(body, "error" if dialect in _NAMING_THE_ERROR else None)]


def _fail_response(sent: Sequence[Json], error: Json) -> list[Event]:
    """Return the two events of a failed response.

    The first has its fields twice: OpenAI documents them at the top, and its SDKs raise those under `error`.
    """
    last = lookup(sent, len(sent) - 1, "sequence_number")
    number = last + 1 if isinstance(last, int) else len(sent)
    events = [Event(error | {"type": "error", "error": error, "sequence_number": number}, "error")]
    if response := lookup(sent, 0, "response"):
        output = [event["item"] for event in sent if lookup(event, "type") == "response.output_item.done"]
        cause = {"code": error["code"], "message": error["message"]}
        failed = response | {"status": "failed", "error": cause, "output": output}
        kind = "response.failed"
        events.append(Event({"type": kind, "response": failed, "sequence_number": number + 1}, kind))
    return events
