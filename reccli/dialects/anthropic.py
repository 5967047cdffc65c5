"""Anthropic Messages: numbered content blocks, filled by deltas."""

from reccli.dialects.common import endings, prompts
from reccli.dialects.common.assembler import Assembler
from reccli.dialects.common.error_replies import ErrorReply, name_for_status
from reccli.dialects.common.volatile import BEDROCK_TIMINGS, Noise, under
from reccli.dialects.parameters.anthropic import MESSAGES
from reccli.model import Json, Part, Prompt
from reccli.wire.nodes import Node
from reccli.wire.patches import children, lookup

NAME = "anthropic-messages"
NORMAL_ENDINGS = ("end_turn", "stop_sequence", "tool_use", "pause_turn", "compaction")
VOLATILE = {
    "id": Noise.ID,
    "message.id": Noise.ID,
    "request_id": Noise.MINOR_ID,
    **under(("", "message.", "delta."), {"container.id": Noise.HANDLE, "container.expires_at": Noise.DEADLINE}),
    **BEDROCK_TIMINGS,
}
ECHOED = ()
PARAMETERS = MESSAGES


_USAGE = {
    "input_tokens": "input",
    "output_tokens": "output",
    "cache_read_input_tokens": "cached",
    "cache_creation_input_tokens": "cache_write",
    "output_tokens_details.thinking_tokens": "reasoning",
}
_EVENTS = ("message_start", "message_delta", "content_block_start", "content_block_delta")
_DELTAS = ("text_delta", "thinking_delta", "input_json_delta")
_OWN_BLOCKS = ("tool_use", "tool_result", "redacted_thinking")


_ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    500: "api_error",
    529: "overloaded_error",
}


def claims(event: Json) -> bool:
    if event.get("type") == "message_start":  # agents' logs have such events too, for every role
        message = event.get("message")
        return lookup(message, "type") == "message" or lookup(message, "usage", "input_tokens") is not None
    if "type" not in event and lookup(event, "delta", "type") in _DELTAS:  # the stream names its events instead
        return True
    return event.get("type") in _EVENTS or _is_message(event)


def _is_message(event: Json) -> bool:
    if not isinstance(event.get("content"), list):
        return False
    return "stop_reason" in event or (event.get("type") == "message" and "usage" in event)


def read(event: Json, out: Assembler) -> None:
    kind = event.get("type") or out.event_names.get(out.event)
    if kind == "message_start":
        _read_start(event["message"], out)
    elif kind == "content_block_start":
        if not _repeats_the_last_event(out):
            _read_block(event["content_block"], _find_block(event, out, opens=True), out)
    elif kind == "content_block_delta":
        _read_delta(event["delta"], _find_block(event, out), out)
    elif kind == "content_block_stop" and event.get("incomplete"):
        _abandon(_find_block(event, out), out)
    elif kind == "message_delta":
        out.finish(event["delta"], "stop_reason", endings.ANTHROPIC)
        out.usage(event.get("usage"), _USAGE)
    elif kind == "message_stop":
        out.reply.ended = True
    elif _is_message(event):
        out.begin()
        _read_message(event, out)
        out.reply.ended = True
    if kind in _EVENTS:
        out.reply.chunked = True


def _find_block(event: Json, out: Assembler, *, opens: bool = False) -> Json:
    return out.reply.position.find_part("blocks", event.get("index"), opens=opens)


def _repeats_the_last_event(out: Assembler) -> bool:
    return out.event > 0 and out.events[out.event] == out.events[out.event - 1]


def _read_start(message: Json, out: Assembler) -> None:
    is_same = message.get("id") and message["id"] == out.reply.id and not out.reply.complete and not out.reply.error
    if is_same and (_repeats_the_last_event(out) or _goes_on(out)):
        out.usage(message.get("usage"), _USAGE)
        return
    out.begin()
    out.reply.id = message.get("id")
    _read_message(message, out)


def _goes_on(out: Assembler) -> bool:
    """Tell whether the events after a repeated start add to the message, rather than give it again from the top."""
    for event in out.events[out.event + 1 :]:
        if lookup(event, "type") == "content_block_start":
            return bool(event.get("index"))
        if lookup(event, "type") in ("content_block_stop", "message_delta"):
            return True
    return False


def _read_message(message: Json, out: Assembler) -> None:
    out.model(message.get("model"))
    out.finish(message, "stop_reason", endings.ANTHROPIC)
    out.usage(message.get("usage"), _USAGE)
    for index, block in enumerate(message.get("content") or ()):
        _read_block(block, index, out)


def _read_block(block: Json, index: Json, out: Assembler) -> None:
    kind = block["type"]
    if kind == "text":
        out.text(block, "text", part=index)
        out.cite(block, "citations")
    elif kind == "thinking":
        out.text(block, "thinking", "reasoning", part=index)
    elif kind.endswith("tool_use"):
        call = out.open_call(index, block.get("id"), block.get("name"), by_client=kind == "tool_use")
        out.arguments(call, block, "input")
    elif kind.endswith("tool_result"):
        out.tool_output(block.get("tool_use_id"), block, "content")
    elif kind == "compaction":  # the summary that takes the place of the earlier turns
        out.open_call(index, None, kind, by_client=False)
        _read_summary(block, index, out)
    elif kind == "fallback":
        out.model(lookup(block, "to", "model"))
        out.note("another model took over")
    else:
        out.note(f"a block of type {kind}")


def _abandon(index: Json, out: Assembler) -> None:
    """Take a block that the server marked as incomplete out of the reply. Its content stays in the rest."""
    choice = out.choice()
    if call := choice.open_calls.pop(index, None):
        choice.calls.remove(call)
    for streamed in choice.texts.values():
        streamed.parts.pop(index, None)


def _read_delta(delta: Json, index: Json, out: Assembler) -> None:
    if "text" in delta:
        out.text(delta, "text", part=index)
    elif "thinking" in delta:
        out.text(delta, "thinking", "reasoning", part=index)
    elif "partial_json" in delta:
        out.arguments(out.call(index), delta, "partial_json")
    elif "citation" in delta:
        out.cite(delta, "citation")
    elif delta.get("type") == "compaction_delta":
        _read_summary(delta, index, out)


def _read_summary(holder: Json, index: Json, out: Assembler) -> None:
    call = out.call(index)
    if holder.get("content"):
        so_far = call.output.value if call.output else ""
        call.output = out.field(holder, "content")._replace(value=so_far + holder["content"])


def read_prompt(body: Node, url: str) -> Prompt | None:
    if not isinstance(body.get("messages"), list) or not _is_ours(body, url):
        return None
    return prompts.chat(body, _part)


def _is_ours(body: Node, url: str) -> bool:
    if url.endswith(("/messages", "/count_tokens")) or body.has("system") or body.has("anthropic_version"):
        return True
    for _, turn in children(body.get("messages")):
        for _, block in children(lookup(turn, "content")):
            if isinstance(block, dict) and (block.get("type") in _OWN_BLOCKS or "signature" in block):
                return True
    return False


def _part(block: Node) -> Part | None:
    kind = block.at("type")
    if kind.value == "text":
        return prompts.text(block, block.at("text"), kind)
    if kind.value == "thinking":
        return prompts.reasoning(block, block.at("thinking"), kind)
    if kind.value == "compaction":
        return prompts.reasoning(block, block.at("content"))
    if kind.value == "redacted_thinking":
        return prompts.reasoning(block, block.at("thinking"))
    # The type of a provider's own tool stays in the rest, since it tells whose the call is.
    if kind.value in ("tool_use", "tool_result"):
        plain_kind = [kind]
    else:
        plain_kind = []
    if str(kind.value).endswith("tool_use"):
        return prompts.tool_call(block, block.at("id"), block.at("name"), block.at("input"), *plain_kind)
    if str(kind.value).endswith("tool_result"):
        return prompts.tool_result(block, block.at("tool_use_id"), block.at("content"), _part, *plain_kind)
    return None


def error_reply(status: int, message: str) -> ErrorReply:
    error = {"type": name_for_status(_ERROR_TYPES, status), "message": message}
    return ErrorReply({"type": "error", "error": error})
