"""Amazon Bedrock's Converse: blocks like Anthropic's, in events named by their one key."""

from reccli.dialects.assembler import Assembler
from reccli.dialects.noise import Noise
from reccli.model import Json
from reccli.wire.patches import lookup

NAME = "bedrock-converse"

_EVENTS = ("messageStart", "contentBlockStart", "contentBlockDelta", "contentBlockStop", "messageStop")

VOLATILE = {
    **{f"{event}.p": Noise.PADDING for event in (*_EVENTS, "metadata")},
    "metrics": Noise.TIMINGS,
    "metadata.metrics": Noise.TIMINGS,
}


def claims(event: Json) -> bool:
    is_whole = isinstance(lookup(event, "output", "message", "content"), list) and "stopReason" in event
    return is_whole or any(isinstance(event.get(name), dict) for name in _EVENTS)


def read(event: Json, out: Assembler) -> None:
    if "output" in event:
        out.begin()
        for index, block in enumerate(event["output"]["message"]["content"]):
            _read_block(block, index, out)
        out.finish(event.get("stopReason"))
        out.usage(event.get("usage"), "inputTokens", "outputTokens")
        out.reply.ended = True
        return
    if "messageStart" in event:
        out.begin()
    out.draft()
    out.reply.chunked = True
    for name, key in (("contentBlockStart", "start"), ("contentBlockDelta", "delta")):
        if name in event:
            _read_block(event[name].get(key) or {}, event[name].get("contentBlockIndex"), out)
    out.finish(lookup(event, "messageStop", "stopReason"))
    out.usage(lookup(event, "metadata", "usage"), "inputTokens", "outputTokens")


def _read_block(block: Json, index: Json, out: Assembler) -> None:
    out.text(block, "text")
    if reasoning := block.get("reasoningContent"):
        out.text(reasoning.get("reasoningText") or reasoning, "text", "reasoning")
    for cited in lookup(block, "citationsContent", "content") or ():
        out.text(cited, "text")
    if use := block.get("toolUse"):
        if "name" in use:
            out.open_call(index, use.get("toolUseId"), use["name"], by_client=use.get("type") != "server_tool_use")
        out.arguments(out.call(index), use, "input")
    if block.get("image"):
        out.note("an image")
        out.media(lookup(block, "image", "source", "bytes"))
