"""OpenAI chat completions, and the many servers that imitate them."""

from reccli.dialects import llama_cpp, openai_chat_calls, openai_chat_prompt
from reccli.dialects.common import endings, failures, logprobs
from reccli.dialects.common.assembler import Assembler, expect
from reccli.dialects.common.builders import Logprobs
from reccli.dialects.common.error_replies import ErrorReply, name_for_status
from reccli.dialects.common.volatile import BEDROCK_TIMINGS, LLAMA_CPP_TIMINGS, Noise, under
from reccli.dialects.parameters.openai import CHAT
from reccli.model import Json, Token
from reccli.wire.patches import lookup

NAME = "openai-chat"
NORMAL_ENDINGS = ("stop", "tool_calls", "function_call", "eos", "eos_token", "stop_sequence")

_GROQ_TIMES = dict.fromkeys(("queue_time", "prompt_time", "completion_time", "total_time"), Noise.TIMINGS)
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
    **under(("usage.", "x_groq.usage."), _GROQ_TIMES),
    **under(("choices.*.message.", "choices.*.delta."), {"audio.id": Noise.HANDLE, "audio.expires_at": Noise.DEADLINE}),
    **LLAMA_CPP_TIMINGS,
    **BEDROCK_TIMINGS,
}
ECHOED = ("service_tier",)
PARAMETERS = CHAT

read_prompt = openai_chat_prompt.read

_USAGE = {
    "prompt_tokens": "input",
    "completion_tokens": "output",
    "total_tokens": "total",
    "prompt_cache_hit_tokens": "cached",
    "cached_tokens": "cached",
    "prompt_tokens_details.cached_tokens": "cached",
    "cache_creation_input_tokens": "cache_write",
    "prompt_tokens_details.cache_write_tokens": "cache_write",
    "reasoning_tokens": "reasoning",
    "completion_tokens_details.reasoning_tokens": "reasoning",
}
_DELTA_KEYS = ("content", "tool_calls")
_REASONING_KEYS = ("reasoning_content", "reasoning", "reasoning_text", "thinking")
_MESSAGE_EXTRAS = frozenset((*_REASONING_KEYS, "reasoning_details", "audio", "images", "executed_tools", "annotations"))
_EVENT_EXTRAS = frozenset(("x_groq", "timings", "prompt_progress", "citations", "prompt_logprobs"))


_ERROR_TYPES = {400: "invalid_request_error", 429: "rate_limit_error", 500: "server_error"}


def claims(event: Json) -> bool:
    choices = event.get("choices")
    choice = choices[0] if type(choices) is list and choices else None
    if type(choice) is dict and (type(choice.get("delta")) is dict or type(choice.get("message")) is dict):
        return True
    return event.get("object") in ("chat.completion", "chat.completion.chunk") and lookup(choice, "text") is None


def read(event: Json, out: Assembler) -> None:
    choices: Json = event.get("choices") or ()
    if event.get("id") != out.reply.id or out.reply.ended:
        _follow_id(event.get("id"), choices, out)
    for position, choice in enumerate(choices):
        index = choice.get("index")
        _read_choice(choice, position if index is None else index, out)
    out.model(event.get("model"))
    if not _EVENT_EXTRAS.isdisjoint(event):
        _read_event_extras(event, out)
    if usage := event.get("usage"):
        out.usage(usage, _USAGE)
        if not choices and out.event == len(out.events) - 1 and not out.reply.is_empty:  # it is sent after all else
            out.reply.ended = True


def _read_event_extras(event: Json, out: Assembler) -> None:
    out.usage(lookup(event, "x_groq", "usage"), _USAGE)
    out.cite(event, "citations", may_repeat=True)  # Perplexity's, in every chunk
    llama_cpp.read_timings(event, out)
    _read_prompt_logprobs(event, out)


def _read_prompt_logprobs(holder: Json, out: Assembler) -> None:
    if holder.get("prompt_logprobs") and not out.reply.prompt_logprobs:
        tokens = logprobs.from_prompt(holder["prompt_logprobs"])
        out.reply.prompt_logprobs = Logprobs(tokens, out.field(holder, "prompt_logprobs"))


def _follow_id(id_: Json, choices: Json, out: Assembler) -> None:
    """Begin a new reply if the event's id shows that another response has started.

    A new id alone is not enough: some servers give each chunk its own, and some send usage after the end.
    """
    reply, choice = out.reply, choices[0] if choices else {}
    has_role = (choice.get("delta") or {}).get("role")
    if reply.choices and reply.complete:
        is_another_choice = not reply.ended and (choice.get("index") or 0) not in reply.choices
        opens_a_stream = reply.ended and reply.chunked and has_role
        if is_another_choice or not (_says_more(choice) or opens_a_stream):
            return
        out.begin()
    elif id_ and reply.id and has_role and out.event - reply.id_since > 1:
        message = f"event {out.event + 1} starts with a new id, though the reply before it is unfinished"
        out.warn("run-together", message)
    out.reply.id, out.reply.id_since = id_, out.event


def _says_more(choice: Json) -> bool:
    delta = choice.get("delta") or {}
    return bool(choice.get("message") or choice.get("text") or any(map(delta.get, (*_DELTA_KEYS, *_REASONING_KEYS))))


def _read_choice(choice: Json, index: int, out: Assembler) -> None:
    delta, message = choice.get("delta"), choice.get("message")
    if delta is not None and not (message and _is_whole_reply(choice, out)):
        _read_delta(choice, index, out)
    elif message is not None and out.reply.chunked:
        _read_restatement(message, index, out)
    elif message is not None:
        _read_message(message, index, out, streamed=False)
        out.reply.ended = not out.reply.chunked
    else:
        out.text(choice, "text", choice=index)
    if choice.get("logprobs") is not None:
        out.tokens(_tokens(choice), choice, "logprobs", choice=index)
    if choice.get("finish_reason") or message is not None:
        out.finish(choice, "finish_reason", endings.OPENAI, index)
    if "prompt_logprobs" in choice:
        _read_prompt_logprobs(choice, out)
    if "error" in choice:
        out.reply.error = failures.find(choice) or out.reply.error


def _is_whole_reply(choice: Json, out: Assembler) -> bool:
    """Tell whether a choice with both a delta and a message is a whole reply.

    Perplexity's whole replies have an empty delta.
    """
    is_empty = not any(map(choice["delta"].get, _DELTA_KEYS))
    return is_empty and not out.reply.chunked and bool(choice.get("finish_reason"))


def _read_restatement(message: Json, index: int, out: Assembler) -> None:
    """Read the whole message with which some servers close a stream. It adds only what the stream left out."""
    out.whole(out.channel(index, "text"), message, "content")
    for key in _REASONING_KEYS:
        if message.get(key) and isinstance(message[key], str):
            out.whole(out.channel(index, "reasoning"), message, key)
    streamed = list(out.choice(index).calls)
    for position, call in enumerate(message.get("tool_calls") or ()):
        if position < len(streamed):
            out.whole(streamed[position].arguments, call.get("function") or {}, "arguments")
        else:
            openai_chat_calls.read({"tool_calls": [call]}, index, out, streamed=False)


def _read_delta(choice: Json, index: int, out: Assembler) -> None:
    delta = choice["delta"]
    out.reply.chunked = True
    _read_message(delta, index, out, streamed=True)
    if message := choice.get("message"):  # Perplexity's grows with each chunk
        out.repeat(out.channel(index, "text"), message, "content")
    if "text" in choice and choice["text"] == delta.get("content"):  # Together sends each piece twice
        out.repeat(out.channel(index, "text"), choice, "text")
    elif not delta:
        out.text(choice, "text", choice=index)


def _read_message(message: Json, index: int, out: Assembler, *, streamed: bool) -> None:
    content = message.get("content")
    if type(content) is list:
        _read_parts(content, "text", index, out)
    elif type(content) is dict:
        out.object_as_text(message, "content", choice=index)
    else:
        out.add(out.channel(index, "text"), message, "content")
    if message.get("refusal"):
        out.text(message, "refusal", "refusal", choice=index)
    if not _MESSAGE_EXTRAS.isdisjoint(message):
        _read_reasoning(message, index, out)
        _read_other_output(message, index, out)
    if message.get("tool_calls") or message.get("function_call"):
        openai_chat_calls.read(message, index, out, streamed=streamed)


def _read_reasoning(message: Json, index: int, out: Assembler) -> None:
    """Read a message's reasoning.

    Servers often send the same reasoning under several keys, so only the first counts.
    """
    is_read = False
    for key in _REASONING_KEYS:
        if message.get(key) and isinstance(message[key], str):
            take = out.repeat if is_read else out.add
            take(out.channel(index, "reasoning"), message, key)
            is_read = True
    take = out.repeat if is_read else out.add
    for detail in message.get("reasoning_details") or ():
        take(out.channel(index, "reasoning"), detail, "text")
        take(out.channel(index, "reasoning"), detail, "summary")


def _read_other_output(message: Json, index: int, out: Assembler) -> None:
    out.cite(message, "annotations", choice=index)
    if audio := message.get("audio"):
        out.text(audio, "transcript", choice=index)
        out.note("a spoken answer; the text is its transcript", index)
        out.media(audio, "data", index)
    for image in message.get("images") or ():
        out.note("an image", index)
        out.media(image.get("image_url"), "url", index)
    for position, tool in enumerate(message.get("executed_tools") or ()):  # Groq's; a stream has each before and after
        key = ("executed", tool.get("index", position))
        call = out.choice(index).open_calls.get(key)
        call = call or out.open_call(key, None, tool.get("name") or tool.get("type"), choice=index, by_client=False)
        out.whole(call.arguments, tool, "arguments")
        if tool.get("output"):
            call.output = out.field(tool, "output")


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


def _tokens(choice: Json) -> list[Token]:
    stored = choice["logprobs"]
    if isinstance(stored, int | float):  # Together's older streams
        text = lookup(choice, "delta", "content") or choice.get("text")
        if not text:
            return []
        return [Token(expect(text, str), float(stored))]
    if isinstance(stored, list):
        return logprobs.from_entries(stored)
    if stored.get("content") or stored.get("refusal"):
        return logprobs.from_entries(stored.get("content")) + logprobs.from_entries(stored.get("refusal"))
    return logprobs.from_arrays(stored)


def error_reply(status: int, message: str) -> ErrorReply:
    kind = name_for_status(_ERROR_TYPES, status)
    return ErrorReply({"error": {"message": message, "type": kind, "param": None, "code": None}})
