"""Ollama's own /api/chat and /api/generate."""

from reccli.dialects import logprobs
from reccli.dialects.assembler import Assembler
from reccli.dialects.noise import Noise
from reccli.model import Json, Timings

NAME = "ollama"

VOLATILE = {
    "created_at": Noise.TIME,
    **{f"{phase}_duration": Noise.DURATION for phase in ("total", "load", "prompt_eval", "eval")},
}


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
    if event.get("done"):
        out.reply.ended = True
        out.finish(event.get("done_reason"))
        out.usage(event, "prompt_eval_count", "eval_count")
        rates = _rate(event, "prompt_eval"), _rate(event, "eval")
        out.reply.timings = Timings(*rates) if any(rates) else None
    else:
        out.reply.chunked = True


def _rate(event: Json, phase: str) -> float | None:
    count, nanoseconds = event.get(f"{phase}_count"), event.get(f"{phase}_duration")
    return float(count / nanoseconds * 1e9) if count and nanoseconds else None
