"""Ollama's own /api/chat and /api/generate."""

from reccli.dialects import openai_chat_prompt
from reccli.dialects.common import endings, logprobs, prompts
from reccli.dialects.common.assembler import Assembler
from reccli.dialects.common.error_replies import ErrorReply
from reccli.dialects.common.volatile import Noise
from reccli.dialects.parameters.ollama import CHAT_AND_GENERATE
from reccli.model import Json, Prompt, Timings
from reccli.wire.nodes import Node

NAME = "ollama"
NORMAL_ENDINGS = (None, "stop")  # older servers give no reason
VOLATILE = {
    "created_at": Noise.TIME,
    "total_duration": Noise.DURATION,
    "load_duration": Noise.DURATION,
    "prompt_eval_duration": Noise.DURATION,
    "eval_duration": Noise.DURATION,
}
ECHOED = ()
PARAMETERS = CHAT_AND_GENERATE

_USAGE = {"prompt_eval_count": "input", "eval_count": "output"}


def claims(event: Json) -> bool:
    has_reply = isinstance(event.get("message"), dict) or isinstance(event.get("response"), str)
    return has_reply and "done" in event and ("model" in event or "created_at" in event)


def read(event: Json, out: Assembler) -> None:
    message = event.get("message") or {}
    if out.reply.ended and (message.get("content") or event.get("response")):
        out.begin()
    out.model(event.get("model"))
    out.text(event, "response")
    out.text(message, "content")
    for holder in (event, message):
        if holder.get("thinking"):
            out.text(holder, "thinking", "reasoning")
    for call in message.get("tool_calls") or ():
        function = call["function"]
        out.arguments(out.open_call(None, call.get("id"), function.get("name")), function, "arguments")
    out.tokens(logprobs.from_entries(event.get("logprobs")), event, "logprobs")
    if not event.get("done"):
        out.reply.chunked = True
        return
    out.reply.ended = True
    out.finish(event, "done_reason", endings.OLLAMA)
    out.usage(event, _USAGE)
    prompt_rate, output_rate = _rate(event, "prompt_eval"), _rate(event, "eval")
    if prompt_rate or output_rate:
        out.reply.timings = Timings(prompt_rate, output_rate)


def _rate(event: Json, phase: str) -> float | None:
    count, nanoseconds = event.get(f"{phase}_count"), event.get(f"{phase}_duration")
    if not count or not nanoseconds:
        return None
    return float(count / nanoseconds * 1e9)


def read_prompt(body: Node, url: str) -> Prompt | None:
    if not url.endswith(("/api/chat", "/api/generate")):
        return None
    return openai_chat_prompt.read(body, url) or prompts.read_plain(body, url)


def error_reply(status: int, message: str) -> ErrorReply:
    return ErrorReply({"error": message})
