"""Alibaba's DashScope. A reply is under `output`, as a text or as choices like OpenAI's.

Each event of a stream has all the text so far, unless the output is incremental.
"""

from collections.abc import Iterator
from itertools import pairwise

from reccli.dialects import openai_chat_calls, openai_chat_prompt
from reccli.dialects.common import endings, logprobs, prompts
from reccli.dialects.common.assembler import Assembler
from reccli.dialects.common.error_replies import ErrorReply, name_for_status
from reccli.dialects.common.volatile import Noise
from reccli.dialects.parameters.hosted import DASHSCOPE
from reccli.model import Json, Part, Prompt
from reccli.wire.nodes import Node
from reccli.wire.patches import lookup, strings

NAME = "dashscope"
NORMAL_ENDINGS = ("stop", "tool_calls")
VOLATILE = {"request_id": Noise.ID, "output.session_id": Noise.HANDLE}
ECHOED = ()
PARAMETERS = DASHSCOPE

_USAGE = {
    "input_tokens": "input",
    "output_tokens": "output",
    "total_tokens": "total",
    "prompt_tokens_details.cached_tokens": "cached",
    "output_tokens_details.reasoning_tokens": "reasoning",
}
_UNFINISHED = "null"  # the word, as a finish reason
_TEXT_KEYS = ("text", "content", "reasoning_content", "arguments")
_ERROR_CODES = {400: "InvalidParameter", 401: "InvalidApiKey", 429: "Throttling", 500: "InternalError"}


def claims(event: Json) -> bool:
    output = event.get("output")
    if not isinstance(output, dict):
        return False
    if isinstance(lookup(output, "choices", 0, "message"), dict):
        return "request_id" in event or "usage" in event
    return isinstance(output.get("text"), str) and ("request_id" in event or "finish_reason" in output)


def read(event: Json, out: Assembler) -> None:
    output = event.get("output") or {}
    if out.reply.complete and (event.get("request_id") != out.reply.id or not out.reply.id) and any(_texts(event)):
        out.begin()
    out.reply.id = event.get("request_id")
    if out.is_cumulative is None:
        out.is_cumulative = _is_cumulative(out)
    out.usage(event.get("usage"), _USAGE)
    for position, choice in enumerate(output.get("choices") or ()):
        index = choice.get("index", position)
        _read_message(choice.get("message") or {}, index, out)
        _read_logprobs(choice, index, out)
        _read_ending(choice, index, out)
    if output and not output.get("choices"):
        _read_text(output, "text", "text", 0, out)
        _read_ending(output, 0, out)


def _texts(event: Json) -> Iterator[tuple[Json, str]]:
    for location, text in strings(lookup(event, "output")):
        if location[-1] in _TEXT_KEYS:
            yield location, text


def _is_cumulative(out: Assembler) -> bool:
    """Tell whether the events restate their text. Some models are incremental unasked, so the events decide."""
    if lookup(out.request, "parameters", "incremental_output"):
        return False
    votes = 0
    for before, after in pairwise(dict(_texts(event)) for event in out.events):
        for location, text in before.items():
            votes += 1 if after.get(location, "").startswith(text) else -1
    return votes > 0


def _read_text(holder: Json, key: str, channel: str, index: int, out: Assembler) -> None:
    take = out.grow if out.is_cumulative else out.add
    take(out.channel(index, channel), holder, key)


def _read_message(message: Json, index: int, out: Assembler) -> None:
    if message.get("reasoning_content"):
        _read_text(message, "reasoning_content", "reasoning", index, out)
    if isinstance(message.get("content"), list):
        _read_parts(message["content"], index, out)
    else:
        _read_text(message, "content", "text", index, out)
    if not out.is_cumulative:
        openai_chat_calls.read(message, index, out, streamed=len(out.events) > 1)
        return
    for position, stored in enumerate(message.get("tool_calls") or ()):
        function, key = stored.get("function") or {}, stored.get("index", position)
        call = out.choice(index).open_calls.get(key) or out.open_call(key, stored.get("id"), "", choice=index)
        call.name = str(function.get("name") or call.name)
        out.grow(call.arguments, function, "arguments")


def _read_parts(parts: Json, index: int, out: Assembler) -> None:
    take = out.grow if out.is_cumulative else out.add
    for position, part in enumerate(parts):
        if "text" in part:
            take(out.channel(index, "text"), part, "text", position if out.is_cumulative else None)
        else:
            out.note(f"a part of type {part.get('type') or next(iter(part), 'unknown')}", index)


def _read_logprobs(choice: Json, index: int, out: Assembler) -> None:
    tokens, builder = logprobs.from_entries(lookup(choice, "logprobs", "content")), out.choice(index)
    earlier = [token for group in builder.logprobs for token in group.tokens] if out.is_cumulative else []
    if earlier and len(tokens) >= len(earlier) and tokens[: len(earlier)] == earlier:
        builder.repeated_logprobs += builder.logprobs
        builder.logprobs = []
    out.tokens(tokens, choice, "logprobs", choice=index)


def _read_ending(holder: Json, index: int, out: Assembler) -> None:
    if holder.get("finish_reason") == _UNFINISHED:
        out.reply.chunked = True
        out.mark_read(holder, "finish_reason")
    else:
        out.finish(holder, "finish_reason", endings.DASHSCOPE, index)


def read_prompt(body: Node, url: str) -> Prompt | None:
    turns, text = body.at("input", "messages"), prompts.string(body.at("input", "prompt"))
    has_text = text.value is not None and (body.has("model", "parameters") or "/services/aigc/" in url)
    if not isinstance(turns.value, list) and not has_text:
        return None
    found = []
    if isinstance(turns.value, list):
        found = openai_chat_prompt.read_turns(turns, _part)
    else:
        turns = Node(None)
    if text.value is not None:
        found += prompts.messages("user", prompts.parts(text, prompts.no_part), text)
    return prompts.build(body, found, turns, text, tools=body.at("parameters", "tools"))


def _part(part: Node) -> Part | None:
    if part.get("type") not in (None, "text"):
        return None
    return prompts.text(part, part.at("text"), part.at("type"))


def error_reply(status: int, message: str) -> ErrorReply:
    return ErrorReply({"code": name_for_status(_ERROR_CODES, status), "message": message})
