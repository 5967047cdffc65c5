"""OpenAI Responses. Text is streamed, then restated by up to four closing events."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from reccli.dialects import openai_chat, openai_responses_prompt
from reccli.dialects.common import endings, failures, logprobs
from reccli.dialects.common.assembler import Assembler
from reccli.dialects.common.builders import CallBuilder
from reccli.dialects.common.stream_position import StreamPosition
from reccli.dialects.common.streamed_text import join, text_of
from reccli.dialects.common.volatile import Noise, under
from reccli.dialects.parameters.openai import RESPONSES
from reccli.model import Json
from reccli.wire.patches import lookup

NAME = "openai-responses"
NORMAL_ENDINGS = ("completed",)

_RESPONSE = {
    "id": Noise.ID,
    "output.*.id": Noise.ID,
    "created_at": Noise.TIME,
    "completed_at": Noise.TIME,
    "previous_response_id": Noise.HANDLE,
    "conversation.id": Noise.HANDLE,
    "output.*.container_id": Noise.HANDLE,
}
VOLATILE = {
    **under(("", "response."), _RESPONSE),
    "item.id": Noise.ID,
    "item_id": Noise.ID,
    "item.container_id": Noise.HANDLE,
    "obfuscation": Noise.PADDING,
    "sequence_number": Noise.EVENT_NUMBER,
}

_SETTINGS = (
    *("instructions", "tools", "tool_choice", "parallel_tool_calls", "max_tool_calls", "text", "reasoning"),
    *("temperature", "top_p", "top_logprobs", "max_output_tokens", "frequency_penalty", "presence_penalty"),
    *("store", "background", "truncation", "service_tier", "metadata", "user", "safety_identifier", "prompt"),
    *("prompt_cache_key", "prompt_cache_retention"),
)
ECHOED = (*_SETTINGS, *(f"response.{name}" for name in _SETTINGS))
PARAMETERS = RESPONSES
error_reply = openai_chat.error_reply

read_prompt = openai_responses_prompt.read

_USAGE = {
    "input_tokens": "input",
    "output_tokens": "output",
    "total_tokens": "total",
    "input_tokens_details.cached_tokens": "cached",
    "input_tokens_details.cache_write_tokens": "cache_write",
    "output_tokens_details.reasoning_tokens": "reasoning",
}
# By the middle of an event's type: the channel, and the key that has the whole text in its `done` event.
_TEXTS = {
    "output_text": ("text", "text"),
    "refusal": ("refusal", "refusal"),
    "reasoning_summary_text": ("reasoning", "text"),
    "reasoning_text": ("reasoning", "text"),
    "reasoning": ("reasoning", "text"),
}
_ARGUMENTS = {
    "function_call_arguments": "arguments",
    "custom_tool_call_input": "input",
    "mcp_call_arguments": "arguments",
    "code_interpreter_call_code": "code",
}
_OPENED = ("output_item", "content_part", "reasoning_summary_part")  # by an `added` event
_CLIENT_CALLS = (
    *("function_call", "custom_tool_call", "computer_call"),
    *("local_shell_call", "shell_call", "apply_patch_call"),
)
_INPUT_KEYS = ("arguments", "input", "code", "action", "actions", "operation", "queries", "revised_prompt")
_OUTPUT_KEYS = ("output", "outputs", "results")
_APPROVAL = "mcp_approval_request"
_ENDINGS = ("response.completed", "response.incomplete", "response.failed", "response.cancelled", "response.done")


class _Text(NamedTuple):
    """The place of a whole text in an event, and the channel and part that it belongs to."""

    holder: Json
    key: str
    channel: str
    part: Json  # its item, whether it is a summary, and its position there


def claims(event: Json) -> bool:
    return event.get("object") == "response" or str(event.get("type")).startswith("response.")


def read(event: Json, out: Assembler) -> None:
    kind = event.get("type")
    if event.get("object") == "response" and not kind:
        out.begin()
        _read_response(event, out, final=True)
        return
    if kind == "response.created" and (out.reply.ended or out.choice().texts or out.choice().calls):
        out.begin()
    if out.event == 0:
        out.is_resumed = _is_resumed(event, out.url)
    out.reply.chunked = out.reply.needs_end = True
    subject, _, stage = str(kind).removeprefix("response.").rpartition(".")
    part = _find_part(event, subject, stage, out.reply.position)
    item = part[0]
    if subject in _TEXTS:
        channel, key = _TEXTS[subject]
        if stage == "delta":
            out.text(event, "delta", channel, part=part)
            out.tokens(logprobs.from_entries(event.get("logprobs")), event, "logprobs")
        else:
            _read_whole(_Text(event, key, channel, part), out)
    elif subject in _ARGUMENTS:
        call = out.choice().open_calls.get(event.get("item_id")) or out.call(item)
        if stage == "delta":
            out.add(call.arguments, event, "delta")
        else:
            out.whole(call.arguments, event, _ARGUMENTS[subject])
    elif subject == "output_text.annotation":
        out.cite(event, "annotation")
    elif subject in ("content_part", "reasoning_summary_part") and stage == "done":
        _read_whole(_text_in(event["part"], part), out)
    elif subject == "output_item":
        _read_item(event["item"], item, out, done=stage == "done")
    elif isinstance(event.get("response"), dict):
        _read_response(event["response"], out, final=kind in _ENDINGS)


def _is_resumed(first: Json, url: str | None) -> bool:
    """Tell whether the client asked for the rest of a stream. With no URL, only the first event's number shows it."""
    if url:
        return "starting_after=" in url
    return bool(first.get("sequence_number")) and first.get("type") != "response.created"


def _find_part(event: Json, subject: str, stage: str, position: StreamPosition) -> Json:
    """Return the item that an event is about, whether it is about the item's summary, and its position there."""
    if subject not in _TEXTS and subject not in _ARGUMENTS and subject not in _OPENED:
        return (None, False, 0)
    is_item, opens = subject == "output_item", subject in _OPENED and stage == "added"
    id_ = event["item"].get("id") if is_item else event.get("item_id")
    item = position.find_item(event.get("output_index"), id_, opens=is_item and opens)
    if is_item:
        if stage == "done":
            position.close_item()
        return (item, False, 0)
    sequence = (item, "summary" in subject)
    return (
        *sequence,
        position.find_part(sequence, event.get("summary_index", event.get("content_index")), opens=opens),
    )


def _text_in(holder: Json, part: Json) -> _Text:
    kind = str(holder.get("type"))
    if kind == "refusal":
        return _Text(holder, "refusal", "refusal", part)
    if kind.startswith(("reasoning", "summary")):
        return _Text(holder, "text", "reasoning", part)
    return _Text(holder, "text", "text", part)


def _texts(item: Json, index: Hashable) -> Iterator[_Text]:
    if item.get("type") not in ("message", "reasoning"):
        return
    for key in ("summary", "content"):
        for position, holder in enumerate(item.get(key) or ()):
            text = _text_in(holder, (index, key == "summary", position))
            if item["type"] == "reasoning":
                text = text._replace(channel="reasoning")
            yield text


def _read_whole(text: _Text, out: Assembler) -> None:
    holder, streamed = text.holder, out.channel(0, text.channel)
    part = _as_streamed(text, out)
    out.whole(streamed, holder, text.key, part)
    out.cite(holder, "annotations", may_repeat=True)
    if holder.get("logprobs"):
        first = next(iter(streamed.parts.get(part, ())), None)
        logged = out.choice().logprobs
        repeated = bool(first and logged and logged[-1].field.event >= first.event and first.holder is not holder)
        out.tokens(logprobs.from_entries(holder["logprobs"]), holder, "logprobs", repeated=repeated)


def _as_streamed(text: _Text, out: Assembler) -> Json:
    """Return the key under which a text's part was streamed.

    Some servers number a part one way in its deltas and another way at its end.
    """
    parts: Json = out.channel(0, text.channel).parts
    if text.part in parts or not out.reply.chunked:
        return text.part
    item = text.part[0]
    for known in reversed(parts):
        if known[0] == item or None in (known[0], item):
            if text_of(parts[known]) == text.holder.get(text.key):
                return known
            return text.part
    return text.part


def _read_item(item: Json, index: Hashable, out: Assembler, *, done: bool) -> None:
    if _is_a_call(item):
        _read_call(item, index, out, done=done)
        return
    if done and _is_a_result(item):
        _read_result(item, out)
    if item.get("type") == "message":
        out.choice().phases[index] = item.get("phase")
    if done:
        for text in _texts(item, index):
            _read_whole(text, out)


def _is_a_call(item: Json) -> bool:
    return str(item.get("type")).endswith("_call") or item.get("type") == _APPROVAL


def _is_a_result(item: Json) -> bool:
    return str(item.get("type")).endswith("_output")


def _read_result(item: Json, out: Assembler) -> bool:
    """Read the output of a tool that the provider ran, where that is an item of its own. Tell whether it had a call."""
    call, key = out.choice().open_calls.get(item.get("call_id")), next(filter(item.get, _OUTPUT_KEYS), None)
    if call is None or key is None:
        return False
    call.by_client, call.output = False, out.field(item, key)
    return True


def _read_call(item: Json, index: Hashable, out: Assembler, *, done: bool) -> None:
    call = _call(item, index, out)
    if item["type"] == _APPROVAL:
        out.note(f"waits for approval to call {call.name} on {item.get('server_label')}")
    key = next(filter(item.get, _INPUT_KEYS), "arguments")
    if not isinstance(item.get(key), str):
        out.arguments(call, item, key)
    elif done:
        out.whole(call.arguments, item, key)
    output_key = next(filter(item.get, _OUTPUT_KEYS), None)
    if output_key and not call.by_client:
        call.output = out.field(item, output_key)


def _call(item: Json, index: Hashable, out: Assembler) -> CallBuilder:
    open_calls, id_ = out.choice().open_calls, item.get("call_id") or item.get("id")
    call = open_calls.get(index)
    if call is None and id_ and out.reply.chunked:
        call = open_calls.get(id_)
    if call is None and isinstance(index, tuple):  # a gateway may give the final item an id of its own
        call = _at_the_same_place(item, open_calls.get(index[1]))
    if call is None:
        is_hosted = str(lookup(item, "environment", "type")).startswith("container")
        by_client = (item["type"] in _CLIENT_CALLS and not is_hosted) or item.get("execution") == "client"
        call = out.open_call(index, id_, item["type"].removesuffix("_call"), by_client=by_client)
        call.takes_json = item["type"] == "function_call"
        for alias in filter(None, (id_, item.get("id"))):
            open_calls[alias] = call
    if out.is_resumed and id_ and not call.id:  # it began before the stream did
        call.id, open_calls[id_] = str(id_), call
    if item.get("name"):
        call.name = str(item["name"])
    return call


def _at_the_same_place(item: Json, streamed: CallBuilder | None) -> CallBuilder | None:
    if streamed is None or item.get("call_id"):
        return None
    return streamed if streamed.name == (item.get("name") or item["type"].removesuffix("_call")) else None


def _read_response(response: Json, out: Assembler, *, final: bool) -> None:
    out.model(response.get("model"))
    out.usage(response.get("usage"), _USAGE)
    out.reply.error = failures.find(response) or out.reply.error
    out.choice()
    if not final:
        return
    out.reply.ended = True
    out.finish(response, "status", endings.RESPONSES)
    if reason := (response.get("incomplete_details") or {}).get("reason"):
        out.note(f"incomplete: {reason}")
    _read_output(response.get("output") or (), out)


def _read_output(items: Json, out: Assembler) -> None:
    """Read the final list of output items.

    It may be numbered differently from the stream, so it only fills in what the stream left empty.
    """
    choice = out.choice()
    if out.is_resumed:
        _read_what_came_before(items, out)
    streamed = {channel: choice.text(channel) for channel in choice.texts}
    streamed_logprobs, choice.logprobs, stated = choice.logprobs, [], []
    for index, item in enumerate(items):
        _read_final_item(item, index, out)
        for text in _texts(item, index):
            take = out.repeat if streamed.get(text.channel) else out.add
            take(out.channel(0, text.channel), text.holder, text.key, text.part)
            out.tokens(logprobs.from_entries(text.holder.get("logprobs")), text.holder, "logprobs")
            out.cite(text.holder, "annotations", may_repeat=out.reply.chunked)
            if text.channel == "text":
                stated.append(text.holder.get(text.key) or "")
    if choice.logprobs:  # the final ones are what the same call returns when it is not streamed
        choice.repeated_logprobs += streamed_logprobs
    else:
        choice.logprobs = streamed_logprobs
    if streamed.get("text"):
        out.compare(streamed["text"], join(stated))


def _read_what_came_before(items: Json, out: Assembler) -> None:
    """Read the texts and calls that had been sent, or begun, before a stream was resumed."""
    choice, calls = out.choice(), []
    for index, item in enumerate(items):
        if _is_a_call(item):
            calls.append(_call(item, index, out))
        for text in _texts(item, index):
            out.whole(out.channel(0, text.channel), text.holder, text.key, text.part)
    choice.calls = calls + [call for call in choice.calls if call not in calls]
    for streamed in choice.texts.values():
        streamed.parts = {part: streamed.parts[part] for part in sorted(streamed.parts)}  # type: ignore[type-var]


def _read_final_item(item: Json, index: int, out: Assembler) -> None:
    kind = str(item.get("type"))
    if _is_a_result(item) and _read_result(item, out):
        return
    if _is_a_call(item):
        _read_call(item, ("final", index), out, done=True)
        if kind == "image_generation_call":
            out.media(item, "result")
    elif kind == "message":
        out.choice().phases.setdefault(index, item.get("phase"))
    elif kind != "reasoning":
        out.note(f"an item of type {kind}")
