"""Cloudflare Workers AI."""

from reccli.dialects import openai_chat_calls
from reccli.dialects.common.assembler import Assembler
from reccli.dialects.common.error_replies import ErrorReply
from reccli.dialects.common.volatile import Noise
from reccli.dialects.parameters.openai import CHAT
from reccli.model import Json
from reccli.wire import json_text
from reccli.wire.nodes import Node

NAME = "cloudflare-workers-ai"
NORMAL_ENDINGS = (None, "stop")
VOLATILE = {"p": Noise.PADDING}
ECHOED = ()
PARAMETERS = CHAT

_USAGE = {"prompt_tokens": "input", "completion_tokens": "output", "total_tokens": "total"}
_CHUNK_KEYS = {"response", "tool_calls", "p", "usage"}


def claims(event: Json) -> bool:
    if "success" in event and isinstance(event.get("result"), dict):
        return "response" in event["result"]
    return isinstance(event.get("response"), str) and len(event) > 1 and event.keys() <= _CHUNK_KEYS


def read(event: Json, out: Assembler) -> None:
    is_whole = "result" in event
    result = event["result"] if is_whole else event
    if isinstance(result.get("response"), str | None):
        out.text(result, "response")
    else:  # the server parses an answer, or a token, that happens to be JSON
        out.text({"response": json_text.readable(result["response"])}, "response")
    for call in result.get("tool_calls") or ():
        if "function" in call:
            openai_chat_calls.read({"tool_calls": [call]}, 0, out, streamed=not is_whole)
        else:
            _read_call(call, out)
    out.usage(result.get("usage"), _USAGE)
    out.reply.chunked = not is_whole
    out.reply.ended |= is_whole


def _read_call(call: Json, out: Assembler) -> None:
    if call.get("name"):
        out.open_call(None, call.get("id"), call["name"])
    out.arguments(out.call(None), call, "arguments")


def read_prompt(body: Node, url: str) -> None:
    """Return None, since the request has OpenAI's shape, which that dialect reads."""


def error_reply(status: int, message: str) -> ErrorReply:
    errors = [{"code": status, "message": message}]
    return ErrorReply({"success": False, "errors": errors, "messages": [], "result": None})
