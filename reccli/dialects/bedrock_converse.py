"""Amazon Bedrock's Converse API. Its blocks are like Anthropic's, and each event is named by its only key."""

import re

from reccli.dialects.common import endings, prompts
from reccli.dialects.common.assembler import Assembler
from reccli.dialects.common.error_replies import ErrorReply, name_for_status
from reccli.dialects.common.volatile import BEDROCK_TIMINGS, Noise
from reccli.dialects.parameters.bedrock import CONVERSE
from reccli.model import Json, Part, Prompt
from reccli.wire.nodes import Node
from reccli.wire.patches import lookup

NAME = "bedrock-converse"
NORMAL_ENDINGS = ("end_turn", "stop_sequence", "tool_use")

_EVENTS = ("messageStart", "contentBlockStart", "contentBlockDelta", "contentBlockStop", "messageStop")

VOLATILE = {
    **{f"{event}.p": Noise.PADDING for event in (*_EVENTS, "metadata")},
    "metrics": Noise.TIMINGS,
    "metadata.metrics": Noise.TIMINGS,
    **BEDROCK_TIMINGS,
}
ECHOED = ()
PARAMETERS = CONVERSE

_USAGE = {
    "inputTokens": "input",
    "outputTokens": "output",
    "cacheReadInputTokens": "cached",
    "cacheWriteInputTokens": "cache_write",
    "totalTokens": "total",
}


_EXCEPTIONS = {
    400: "ValidationException",
    401: "UnrecognizedClientException",
    403: "AccessDeniedException",
    404: "ResourceNotFoundException",
    408: "ModelTimeoutException",
    424: "ModelErrorException",
    429: "ThrottlingException",
    500: "InternalServerException",
    503: "ServiceUnavailableException",
}
_RUNTIME_PATH = r"/model/.+/(?:converse|invoke)[\w-]*(?:\?|$)"


def claims(event: Json) -> bool:
    is_whole = isinstance(lookup(event, "output", "message", "content"), list) and "stopReason" in event
    return is_whole or any(isinstance(event.get(name), dict) for name in _EVENTS)


def read(event: Json, out: Assembler) -> None:
    if "output" in event:
        out.begin()
        for index, block in enumerate(event["output"]["message"]["content"]):
            _read_block(block, index, out)
        out.finish(event, "stopReason", endings.CONVERSE)
        out.usage(event.get("usage"), _USAGE)
        out.reply.ended = True
        return
    if "messageStart" in event:
        out.begin()
    out.choice()
    out.reply.chunked = True
    for name, key in (("contentBlockStart", "start"), ("contentBlockDelta", "delta")):
        if name in event:
            _read_block(event[name].get(key) or {}, event[name].get("contentBlockIndex"), out)
    if isinstance(event.get("messageStop"), dict):
        out.finish(event["messageStop"], "stopReason", endings.CONVERSE)
    out.usage(lookup(event, "metadata", "usage"), _USAGE)


def _read_block(block: Json, index: Json, out: Assembler) -> None:
    out.text(block, "text")
    out.cite(block, "citation")
    if reasoning := block.get("reasoningContent"):
        out.text(reasoning.get("reasoningText") or reasoning, "text", "reasoning")
    if cited := block.get("citationsContent"):
        for content in cited.get("content") or ():
            out.text(content, "text")
        out.cite(cited, "citations")
    if use := block.get("toolUse"):
        if "name" in use:
            out.open_call(index, use.get("toolUseId"), use["name"], by_client=use.get("type") != "server_tool_use")
        out.arguments(out.call(index), use, "input")
    result = block.get("toolResult")
    if isinstance(result, list):  # as a stream gives the content
        out.tool_output(None, block, "toolResult")
    elif result:
        out.tool_output(result.get("toolUseId"), result, "content")
    if block.get("image"):
        out.note("an image")
        out.media(lookup(block, "image", "source"), "bytes")


def read_prompt(body: Node, url: str) -> Prompt | None:
    turns = body.at("messages")
    first_block = turns.at(0, "content", 0)
    has_untyped_blocks = first_block.has() and not first_block.has("type")
    has_a_prompt = isinstance(turns.value, list) or body.has("promptVariables")
    if not has_a_prompt or not (has_untyped_blocks or "/converse" in url):
        return None
    return prompts.chat(body, _part, tools=body.at("toolConfig", "tools"))


def _part(block: Node) -> Part | None:
    use, result = block.at("toolUse"), block.at("toolResult")
    if use.has():
        return prompts.tool_call(block, use.at("toolUseId"), use.at("name"), use.at("input"))
    if result.has():
        return prompts.tool_result(block, result.at("toolUseId"), result.at("content"), _part)
    if block.has("reasoningContent"):
        return prompts.reasoning(block, block.at("reasoningContent", "reasoningText", "text"))
    if block.has("json") and len(block.value) == 1:
        return prompts.as_json_text(block.at("json"))
    return prompts.text(block, block.at("text"))


def error_reply(status: int, message: str) -> ErrorReply:
    """Return the error of every Bedrock API. AWS's SDKs choose the exception by the header."""
    reply = ErrorReply({"message": message}, {"x-amzn-ErrorType": name_for_status(_EXCEPTIONS, status)})
    if status in (429, 500, 502, 503, 504):
        return reply._replace(attempts=3, legacy_attempts=5)
    return reply


def is_bedrock_url(url: str) -> bool:
    return bool(re.search(_RUNTIME_PATH, url))
