"""Anthropic Messages: numbered content blocks, filled by deltas."""

from reccli.dialects.assembler import Assembler
from reccli.dialects.noise import BEDROCK_TIMINGS, Noise
from reccli.model import Json

NAME = "anthropic-messages"
VOLATILE = {"id": Noise.ID, "message.id": Noise.ID, "request_id": Noise.MINOR_ID, **BEDROCK_TIMINGS}

_EVENTS = ("message_start", "message_delta", "content_block_start", "content_block_delta")


def claims(event: Json) -> bool:
    return event.get("type") in _EVENTS or _is_message(event)


def _is_message(event: Json) -> bool:
    return isinstance(event.get("content"), list) and (
        "stop_reason" in event or (event.get("type") == "message" and "usage" in event)
    )


def read(event: Json, out: Assembler) -> None:
    kind = event.get("type")
    if kind == "message_start":
        out.begin()
        _read_message(event["message"], out)
    elif kind == "content_block_start":
        _read_block(event["content_block"], event.get("index"), out)
    elif kind == "content_block_delta":
        _read_delta(event["delta"], event.get("index"), out)
    elif kind == "message_delta":
        out.finish(event["delta"].get("stop_reason"))
        out.usage(event.get("usage"), "input_tokens", "output_tokens")
    elif kind == "message_stop":
        out.reply.ended = True
    elif _is_message(event):
        out.begin()
        _read_message(event, out)
        out.reply.ended = True
    if kind in _EVENTS:
        out.reply.chunked = True


def _read_message(message: Json, out: Assembler) -> None:
    out.model(message.get("model"))
    out.finish(message.get("stop_reason"))
    out.usage(message.get("usage"), "input_tokens", "output_tokens")
    for index, block in enumerate(message.get("content") or ()):
        _read_block(block, index, out)


def _read_block(block: Json, index: Json, out: Assembler) -> None:
    kind = block["type"]
    if kind == "text":
        out.text(block, "text", part=index)
    elif kind == "thinking":
        out.text(block, "thinking", "reasoning", part=index)
    elif kind.endswith("tool_use"):
        call = out.open_call(index, block.get("id"), block.get("name"), by_client=kind == "tool_use")
        out.arguments(call, block, "input")
    elif not kind.endswith("tool_result"):
        out.note(f"a block of type {kind}")


def _read_delta(delta: Json, index: Json, out: Assembler) -> None:
    if "text" in delta:
        out.text(delta, "text", part=index)
    elif "thinking" in delta:
        out.text(delta, "thinking", "reasoning", part=index)
    elif "partial_json" in delta:
        out.arguments(out.call(index), delta, "partial_json")
