"""Cohere's v2 chat. Its tool plan counts as reasoning."""

from reccli.dialects import cohere_v1, openai_chat_prompt
from reccli.dialects.common import endings, failures
from reccli.dialects.common.assembler import Assembler, expect, listed
from reccli.dialects.common.volatile import Noise
from reccli.dialects.parameters.cohere import V2
from reccli.model import Json, Prompt, Token
from reccli.wire.nodes import Node
from reccli.wire.patches import lookup

NAME = "cohere-v2"
NORMAL_ENDINGS = ("COMPLETE", "STOP_SEQUENCE", "TOOL_CALL")
VOLATILE = {"id": Noise.ID}
ECHOED = ()
PARAMETERS = V2
error_reply = cohere_v1.error_reply

_EVENTS = ("message-start", "content-start", "content-delta", "tool-plan-delta", "tool-call-start", "message-end")


def claims(event: Json) -> bool:
    return event.get("type") in _EVENTS or (isinstance(event.get("message"), dict) and "finish_reason" in event)


def read(event: Json, out: Assembler) -> None:
    kind = event.get("type")
    if kind in (None, "message-start"):
        out.begin()
    out.reply.chunked = kind is not None
    body = event
    if kind:
        body = event.get("delta") or {}
    _read_message(body.get("message") or {}, event, out)
    out.tokens([_token(entry) for entry in listed(event.get("logprobs"))], event, "logprobs")
    out.finish(body, "finish_reason", endings.COHERE_V2)
    out.usage(lookup(body, "usage", "billed_units"), cohere_v1.USAGE)
    out.usage(lookup(body, "usage", "tokens"), cohere_v1.USAGE)
    out.usage(body.get("usage"), {"cached_tokens": "cached"})
    if body.get("error"):
        out.reply.error = failures.find(body)


def _read_message(message: Json, event: Json, out: Assembler) -> None:
    for content in listed(message.get("content")):
        out.text(content, "text")
        out.text(content, "thinking", "reasoning")
    out.text(message, "tool_plan", "reasoning")
    out.cite(message, "citations")
    for entry in listed(message.get("tool_calls")):
        function = entry["function"]
        if event.get("type") != "tool-call-delta":
            out.open_call(event.get("index"), entry.get("id"), function.get("name"))
        out.arguments(out.call(event.get("index")), function, "arguments")


def _token(entry: Json) -> Token:
    """Read one entry of logprobs as a token.

    An entry is a stretch of several tokens, so their logprobs are added up.
    """
    return Token(expect(entry.get("text") or "", str), float(sum(entry.get("logprobs") or ())))


def read_prompt(body: Node, url: str) -> Prompt | None:
    if not url.endswith("/v2/chat"):
        return None
    return openai_chat_prompt.read(body, url)
