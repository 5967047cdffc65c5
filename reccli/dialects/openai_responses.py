"""OpenAI Responses. Text is streamed, then restated by up to four closing events."""

from collections.abc import Hashable, Iterator

from reccli.dialects import failures, logprobs
from reccli.dialects.assembler import Assembler, Call, join
from reccli.dialects.noise import Noise
from reccli.model import Json
from reccli.wire.patches import lookup

NAME = "openai-responses"

VOLATILE = {
    **{
        prefix + path: noise
        for prefix in ("", "response.")
        for path, noise in {
            "id": Noise.ID,
            "output.*.id": Noise.ID,
            "created_at": Noise.TIME,
            "completed_at": Noise.TIME,
        }.items()
    },
    "item.id": Noise.ID,
    "item_id": Noise.ID,
    "obfuscation": Noise.PADDING,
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
}
# Calls that the client must run, and the key of their arguments.
_CLIENT_CALLS = {
    "function_call": "arguments",
    "custom_tool_call": "input",
    "computer_call": "action",
    "local_shell_call": "action",
    "shell_call": "action",
    "apply_patch_call": "operation",
}
_ENDINGS = ("response.completed", "response.incomplete", "response.failed", "response.cancelled", "response.done")


def claims(event: Json) -> bool:
    return event.get("object") == "response" or str(event.get("type")).startswith("response.")


def read(event: Json, out: Assembler) -> None:
    kind = event.get("type")
    if event.get("object") == "response" and not kind:
        out.begin()
        _read_response(event, out, final=True)
        return
    if kind == "response.created" and (out.reply.ended or out.draft().texts or out.draft().calls):
        out.begin()
    out.reply.chunked = out.reply.needs_end = True
    subject, _, stage = str(kind).removeprefix("response.").rpartition(".")
    item = event.get("output_index", event.get("item_id"))
    part = (item, "summary" in subject, event.get("summary_index", event.get("content_index")) or 0)
    if subject in _TEXTS:
        channel, key = _TEXTS[subject]
        if stage == "delta":
            out.text(event, "delta", channel, part=part)
            out.tokens(logprobs.from_entries(event.get("logprobs")), event, "logprobs")
        else:
            _read_whole(event, key, channel, part, out)
    elif subject in _ARGUMENTS:
        call = out.draft().open_calls.get(event.get("item_id")) or out.call(item)
        if stage == "delta":
            out.add(call.arguments, event, "delta")
        else:
            out.whole(call.arguments, event, _ARGUMENTS[subject])
    elif subject in ("content_part", "reasoning_summary_part") and stage == "done":
        key, channel = _place(event["part"])
        _read_whole(event["part"], key, channel, part, out)
    elif subject == "output_item":
        _read_item(event["item"], event.get("output_index", event["item"].get("id")), out, done=stage == "done")
    elif isinstance(event.get("response"), dict):
        _read_response(event["response"], out, final=kind in _ENDINGS)


def _place(part: Json) -> tuple[str, str]:
    kind = str(part.get("type"))
    if kind == "refusal":
        return "refusal", "refusal"
    return "text", "reasoning" if kind.startswith(("reasoning", "summary")) else "text"


def _texts(item: Json, index: Hashable) -> Iterator[tuple[Json, str, str, Hashable]]:
    """The holder, key, channel and part of each text in an output item."""
    if item.get("type") in ("message", "reasoning"):
        for field in ("summary", "content"):
            for position, part in enumerate(item.get(field) or ()):
                key, channel = _place(part)
                channel = "reasoning" if item["type"] == "reasoning" else channel
                yield part, key, channel, (index, field == "summary", position)


def _read_whole(holder: Json, key: str, channel: str, part: Json, out: Assembler) -> None:
    strand = out.strand(0, channel)
    if part not in strand.parts:  # some servers number a part one way in its deltas and another way at its end
        parts: list[Json] = list(reversed(strand.parts))
        same_item = (known for known in parts if known[0] == part[0] or None in (known[0], part[0]))
        latest = next(same_item, None)
        if latest and join(piece.text for piece in strand.parts[latest]) == holder.get(key) and out.reply.chunked:
            part = latest
    out.whole(strand, holder, key, part)
    if holder.get("logprobs"):
        first = next(iter(strand.parts.get(part, ())), None)
        logged = out.draft().logprobs
        repeated = bool(first and logged and logged[-1].event >= first.event and first.holder is not holder)
        out.tokens(logprobs.from_entries(holder["logprobs"]), holder, "logprobs", repeated=repeated)


def _read_item(item: Json, index: Hashable, out: Assembler, *, done: bool) -> None:
    if str(item.get("type")).endswith("_call"):
        call = _call(item, index, out)
        key = _CLIENT_CALLS.get(item["type"], "arguments")
        if isinstance(item.get(key), str):
            if done:
                out.whole(call.arguments, item, key)
        else:
            out.arguments(call, item, key)
    elif done:
        for holder, key, channel, part in _texts(item, index):
            _read_whole(holder, key, channel, part, out)


def _call(item: Json, index: Hashable, out: Assembler) -> Call:
    draft, id_ = out.draft(), item.get("call_id") or item.get("id")
    call = draft.open_calls.get(index) or (draft.open_calls.get(id_) if id_ and out.reply.chunked else None)
    if call is None:
        name = item.get("name") or item["type"].removesuffix("_call")
        is_hosted = str(lookup(item, "environment", "type")).startswith("container")
        call = out.open_call(index, id_, name, by_client=item["type"] in _CLIENT_CALLS and not is_hosted)
        draft.open_calls |= {alias: call for alias in (id_, item.get("id")) if alias}
    call.name = call.name if not item.get("name") else str(item["name"])
    return call


def _read_response(response: Json, out: Assembler, *, final: bool) -> None:
    out.model(response.get("model"))
    out.usage(response.get("usage"), "input_tokens", "output_tokens")
    out.reply.error = failures.find(response) or out.reply.error
    draft = out.draft()
    if not final:
        return
    out.reply.ended = True
    out.finish(response.get("status"))
    if reason := (response.get("incomplete_details") or {}).get("reason"):
        out.note(f"incomplete: {reason}")

    # The final output may be numbered differently from the stream, so it only fills what the stream left empty.
    streamed = {channel: text for channel in list(draft.texts) if (text := draft.text(channel))}
    streamed_logprobs, draft.logprobs, stated = draft.logprobs, [], []
    for index, item in enumerate(response.get("output") or ()):
        if str(item.get("type")).endswith("_call"):
            _read_item(item, ("final", index), out, done=True)
            if item["type"] == "image_generation_call":
                out.media(item.get("result"))
        elif item.get("type") not in ("message", "reasoning"):
            out.note(f"an item of type {item.get('type')}")
        for holder, key, channel, part in _texts(item, index):
            (out.repeat if channel in streamed else out.add)(out.strand(0, channel), holder, key, part)
            out.tokens(logprobs.from_entries(holder.get("logprobs")), holder, "logprobs")
            stated += [holder.get(key) or ""] if channel == "text" else []
    if draft.logprobs:  # the final ones are what the same call returns when it is not streamed
        draft.repeated_logprobs += streamed_logprobs
    else:
        draft.logprobs = streamed_logprobs
    if "text" in streamed:
        out.compare(streamed["text"], join(stated))
