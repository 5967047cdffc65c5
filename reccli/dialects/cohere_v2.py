"""Cohere's v2 chat. Its tool plan counts as reasoning."""

from reccli.dialects import failures
from reccli.dialects.assembler import Assembler, expect
from reccli.dialects.noise import Noise
from reccli.model import Json, Token
from reccli.wire.patches import lookup

NAME = "cohere-v2"
VOLATILE = {"id": Noise.ID}

_EVENTS = ("message-start", "content-start", "content-delta", "tool-plan-delta", "tool-call-start", "message-end")


def claims(event: Json) -> bool:
    return event.get("type") in _EVENTS or (isinstance(event.get("message"), dict) and "finish_reason" in event)


def read(event: Json, out: Assembler) -> None:
    kind = event.get("type")
    if kind in (None, "message-start"):
        out.begin()
    out.reply.chunked = kind is not None
    body = (event.get("delta") or {}) if kind else event
    message = body.get("message") or {}
    for content in _listed(message.get("content")):
        out.text(content, "text")
        out.text(content, "thinking", "reasoning")
    out.text(message, "tool_plan", "reasoning")
    for entry in _listed(message.get("tool_calls")):
        function = entry["function"]
        if kind != "tool-call-delta":
            out.open_call(event.get("index"), entry.get("id"), function.get("name"))
        out.arguments(out.call(event.get("index")), function, "arguments")
    out.tokens([_token(entry) for entry in _listed(event.get("logprobs"))], event, "logprobs")
    out.finish(body.get("finish_reason"))
    out.usage(lookup(body, "usage", "billed_units"), "input_tokens", "output_tokens")
    out.usage(lookup(body, "usage", "tokens"), "input_tokens", "output_tokens")
    if body.get("error"):
        out.reply.error = failures.find(body)


def _listed(value: Json) -> list[Json]:
    """A stream gives one object where a whole reply gives a list."""
    return [value] if isinstance(value, dict) else value or []


def _token(entry: Json) -> Token:
    """An entry is a stretch of text with the ids of its tokens, so their logprobs add up."""
    return Token(expect(entry.get("text") or "", str), float(sum(entry.get("logprobs") or ())))
