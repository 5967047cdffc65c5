"""OpenAI chat completions, and the many servers that imitate them."""

from reccli.dialects import failures, llama_cpp, logprobs
from reccli.dialects.assembler import Assembler, Call, expect
from reccli.dialects.noise import BEDROCK_TIMINGS, LLAMA_CPP_TIMINGS, Noise
from reccli.model import Json, Token
from reccli.wire.patches import lookup

NAME = "openai-chat"

VOLATILE = {
    "id": Noise.ID,
    "created": Noise.TIME,
    "request_id": Noise.MINOR_ID,
    "x_groq.id": Noise.MINOR_ID,
    "system_fingerprint": Noise.FINGERPRINT,
    "obfuscation": Noise.PADDING,
    "choices.*.obfuscation": Noise.PADDING,
    "p": Noise.PADDING,
    "time_info": Noise.TIMINGS,
    **{
        f"{usage}.{phase}_time": Noise.TIMINGS
        for usage in ("usage", "x_groq.usage")
        for phase in ("queue", "prompt", "completion", "total")
    },
    **LLAMA_CPP_TIMINGS,
    **BEDROCK_TIMINGS,
}

_DELTA_KEYS = ("content", "tool_calls")
_REASONING_KEYS = ("reasoning_content", "reasoning", "reasoning_text", "thinking")
_EXTRAS = frozenset((*_REASONING_KEYS, "reasoning_details", "audio", "images", "executed_tools"))


def claims(event: Json) -> bool:
    choices = event.get("choices")
    choice = choices[0] if type(choices) is list and choices else None
    if type(choice) is dict and (type(choice.get("delta")) is dict or type(choice.get("message")) is dict):
        return True
    return event.get("object") in ("chat.completion", "chat.completion.chunk") and lookup(choice, "text") is None


def read(event: Json, out: Assembler) -> None:
    choices = event.get("choices") or ()
    if event.get("id") != out.reply.id or out.reply.ended:
        _follow_id(event.get("id"), choices, out)
    reply = out.reply
    for position, choice in enumerate(choices):
        index = choice.get("index")
        _read_choice(choice, position if index is None else index, out)
    if event.get("model") != reply.model:
        out.model(event.get("model"))
    if usage := event.get("usage") or ("x_groq" in event and lookup(event, "x_groq", "usage")):
        out.usage(usage, "prompt_tokens", "completion_tokens")
    if "timings" in event or "prompt_progress" in event:
        llama_cpp.read_timings(event, out)


def _follow_id(id_: Json, choices: Json, out: Assembler) -> None:
    """A new id may mean a new response. But some servers give each chunk its own, and some send usage after the end."""
    reply, choice = out.reply, choices[0] if choices else {}
    delta = choice.get("delta") or {}
    if reply.choices and reply.complete:
        says_more = (
            any(delta.get(key) for key in (*_DELTA_KEYS, *_REASONING_KEYS))
            or choice.get("message")
            or choice.get("text")
        )
        is_another_choice = not reply.ended and (choice.get("index") or 0) not in reply.choices
        if not (says_more or (reply.ended and delta.get("role") and reply.chunked)) or is_another_choice:
            return
        out.begin()
    elif id_ and reply.id and delta.get("role") and out.event - reply.id_since > 1:
        out.warn(
            "run-together", f"event {out.event + 1} starts with a new id, though the reply before it is unfinished"
        )
    out.reply.id, out.reply.id_since = id_, out.event


def _read_choice(choice: Json, index: int, out: Assembler) -> None:
    delta, message = choice.get("delta"), choice.get("message")
    if delta is not None and message and not any(delta.get(key) for key in _DELTA_KEYS) and not out.reply.chunked:
        delta = None if choice.get("finish_reason") else delta  # Perplexity's whole replies have an empty delta too
    if delta is not None:
        out.reply.chunked = True
        _read_message(delta, index, out, streamed=True)
        if message:  # Perplexity's grows with each chunk
            out.repeat(out.strand(index, "text"), message, "content")
        if "text" in choice and choice["text"] == delta.get("content"):  # Together sends each piece twice
            out.repeat(out.strand(index, "text"), choice, "text")
        elif not delta:
            out.text(choice, "text", choice=index)
    elif message is not None:
        _read_message(message, index, out, streamed=False)
        out.reply.ended = not out.reply.chunked
    else:
        out.text(choice, "text", choice=index)
    if choice.get("logprobs") is not None:
        out.tokens(_tokens(choice), choice, "logprobs", choice=index)
    if reason := choice.get("finish_reason"):
        out.finish(reason, index)
    if "error" in choice:
        out.reply.error = failures.find(choice) or out.reply.error


def _read_message(message: Json, index: int, out: Assembler, *, streamed: bool) -> None:
    content = message.get("content")
    if type(content) is list:
        _read_parts(content, "text", index, out)
    else:
        out.add(out.strand(index, "text"), message, "content")
    if message.get("refusal"):
        out.text(message, "refusal", "refusal", choice=index)
    if not _EXTRAS.isdisjoint(message):
        _read_extras(message, index, out)
    for fragment in message.get("tool_calls") or ():
        function = fragment.get("function") or fragment.get("custom") or {}
        _read_call(fragment, function, index, out, streamed=streamed)
    if (function := message.get("function_call")) and (function.get("name") or function.get("arguments")):
        _read_call({"index": "function_call"}, function, index, out, streamed=streamed)


def _read_extras(message: Json, index: int, out: Assembler) -> None:
    # Servers often send the same reasoning under several names. The first counts.
    places = [(message, key) for key in _REASONING_KEYS if message.get(key) and isinstance(message[key], str)]
    details = [(detail, key) for detail in message.get("reasoning_details") or () for key in ("text", "summary")]
    for position, (holder, key) in enumerate(places + details):
        counts = position == 0 or not places
        (out.add if counts else out.repeat)(out.strand(index, "reasoning"), holder, key)
    if audio := message.get("audio"):
        out.text(audio, "transcript", choice=index)
        out.note("a spoken answer; the text is its transcript", index)
        out.media(audio.get("data"), index)
    for image in message.get("images") or ():
        out.note("an image", index)
        out.media(lookup(image, "image_url", "url"), index)
    for tool in message.get("executed_tools") or ():
        out.note(f"the provider ran {tool.get('name') or tool.get('type')}", index)


def _read_parts(parts: Json, channel: str, index: int, out: Assembler) -> None:
    for part in parts:
        kind = part.get("type")
        if isinstance(part.get("thinking"), list):
            _read_parts(part["thinking"], "reasoning", index, out)
        elif kind == "thinking":
            out.text(part, "thinking", "reasoning", choice=index)
        elif kind == "reasoning":
            _read_parts(part.get("summary") or (), "reasoning", index, out)
        elif kind == "refusal":
            out.text(part, "refusal", "refusal", choice=index)
        elif "text" in part:
            out.text(part, "text", channel, choice=index)
        else:
            out.note(f"a part of type {kind}", index)


def _read_call(fragment: Json, function: Json, index: int, out: Assembler, *, streamed: bool) -> None:
    id_, name = fragment.get("id"), expect(function.get("name") or "", str)
    key = "input" if "input" in function else "arguments"
    call = _continued_call(fragment, name, function.get(key), index, out) if streamed else None
    if call is None:
        if not (id_ or name or function.get(key)):
            return
        call = out.open_call(fragment.get("index"), id_, name, choice=index)
    elif name != call.name:
        call.name += name
    elif id_ and _is_resent(call, function.get(key)):
        out.repeat(call.arguments, function, key)
        return
    call.id = call.id or (str(id_) if id_ else None)
    out.arguments(call, function, key)


def _continued_call(fragment: Json, name: str, arguments: Json, index: int, out: Assembler) -> Call | None:
    """Indices may be missing, or the same for every call, so ids and names have a say too."""
    draft, id_, key = out.draft(index), fragment.get("id"), fragment.get("index")
    call = draft.open_calls.get(key) or (draft.calls[-1] if key is None and draft.calls else None)
    if call is None or (id_ and id_ == call.id):
        return call
    if id_ and call.id:
        return next((known for known in draft.calls if known.id == id_), None if name else call)
    return None if name and call.name and _has_whole_arguments(call) and (arguments or name != call.name) else call


def _has_whole_arguments(call: Call) -> bool:
    pieces = call.arguments.parts.get(None)
    if not pieces:
        return call.value is not None
    return pieces[-1].text.rstrip().endswith("}") and isinstance(call.finished().arguments, dict)


def _is_resent(call: Call, arguments: Json) -> bool:
    return isinstance(arguments, str) and _has_whole_arguments(call) and arguments == call.arguments.text


def _tokens(choice: Json) -> list[Token]:
    stored = choice["logprobs"]
    if isinstance(stored, int | float):  # Together's older streams
        text = lookup(choice, "delta", "content") or choice.get("text")
        return [Token(expect(text, str), float(stored))] if text else []
    if isinstance(stored, list):
        return logprobs.from_entries(stored)
    if stored.get("content") or stored.get("refusal"):
        return logprobs.from_entries(stored.get("content")) + logprobs.from_entries(stored.get("refusal"))
    return logprobs.from_arrays(stored)
