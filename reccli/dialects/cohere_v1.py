"""Cohere's v1 chat and generate. A stream's last event holds the whole response again."""

from reccli.dialects.assembler import Assembler
from reccli.dialects.noise import Noise
from reccli.model import Json
from reccli.wire.patches import lookup

NAME = "cohere-v1"

VOLATILE = {
    prefix + path: Noise.ID
    for prefix in ("", "response.")
    for path in ("id", "response_id", "generation_id", "generations.*.id")
}

_EVENTS = ("stream-start", "text-generation", "tool-calls-chunk", "tool-calls-generation", "stream-end")


def claims(event: Json) -> bool:
    is_chat = isinstance(event.get("text"), str) and ("generation_id" in event or "response_id" in event)
    is_generation = isinstance(lookup(event, "generations", 0, "text"), str) and "id" in event
    return is_chat or is_generation or event.get("event_type") in _EVENTS


def read(event: Json, out: Assembler) -> None:
    kind = event.get("event_type")
    if kind in (None, "stream-start"):
        out.begin()
    out.reply.chunked = kind is not None
    if kind == "text-generation":
        out.text(event, "text", choice=event.get("index") or 0)
    elif kind == "tool-calls-chunk":
        out.text(event, "text", "reasoning")
        if fragment := event.get("tool_call_delta"):
            if fragment.get("name"):
                out.open_call(fragment.get("index"), None, fragment["name"])
            out.arguments(out.call(fragment.get("index")), fragment, "parameters")
    elif kind == "tool-calls-generation":
        out.whole(out.strand(0, "reasoning"), event, "text")
        _read_calls(event, out)
    elif kind in (None, "stream-end"):
        _read_response((event.get("response") or {}) if kind else event, out)
        out.finish(event.get("finish_reason"))
        out.reply.ended = True


def _read_response(response: Json, out: Assembler) -> None:
    for index, generation in enumerate(response.get("generations") or [response]):
        is_plan = bool(generation.get("tool_calls")) and out.draft(index).text("reasoning") == generation.get("text")
        out.whole(out.strand(index, "reasoning" if is_plan else "text"), generation, "text")
        out.finish(generation.get("finish_reason"), index)
    _read_calls(response, out)
    if history := response.get("chat_history"):
        out.repeat(out.strand(0, "text"), history[-1], "message")
    out.usage(lookup(response, "meta", "billed_units"), "input_tokens", "output_tokens")
    out.usage(lookup(response, "meta", "tokens"), "input_tokens", "output_tokens")


def _read_calls(holder: Json, out: Assembler) -> None:
    if not out.draft().calls:
        for entry in holder.get("tool_calls") or ():
            out.arguments(out.open_call(None, None, entry.get("name")), entry, "parameters")
