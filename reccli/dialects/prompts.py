"""The conversation in a request. APIs borrow one another's message shapes so freely that one reader serves them all.

It works from the request alone, since a failed call has no reply to tell its dialect by.
"""

import re
from collections.abc import Iterator
from zlib import crc32

from reccli.model import Json, Message, ToolCall
from reccli.wire import json_text
from reccli.wire.patches import lookup

_SYSTEM = ("system", "instructions", "systemInstruction", "system_instruction", "preamble")
_TURNS = ("messages", "contents", "chat_history", "input", "inputs", "prompt", "inputText", "message", "texts")
_TEXT = ("text", "content", "parts", "message", "output", "result", "response", "json", "refusal")
_ROLES = {"model": "assistant", "chatbot": "assistant", "developer": "system", "function": "tool"}
_CALLS = ("function", "functionCall", "function_call", "toolUse")
_RESULTS = ("functionResponse", "function_response", "toolResult")
_MEDIA = ("image", "audio", "video", "document", "file", "inline")
_DATA_URL = re.compile(r"data:([\w.+/-]*)[^,\s]{0,80};base64,([A-Za-z0-9+/=]{16,})")
_BASE64 = re.compile(r"[A-Za-z0-9+/_-]{400,}={0,2}")
_MODEL_IN_URL = re.compile(r"/(?:models|deployments)/([^/:?]+)[:/]|/model/([^/?]+)/|[?&]model_endpoint_name=([^&]+)")


def conversation(request: Json) -> list[Message]:
    if not isinstance(request, dict):
        return []
    systems = [*(request.get(key) for key in _SYSTEM), *(lookup(request, "config", key) for key in _SYSTEM)]
    messages = [Message("system", _flatten(system)) for system in systems if system]
    for key in _TURNS:
        turns = request.get(key)
        is_tokens = isinstance(lookup(turns, 0), int)
        for turn in turns if isinstance(turns, list) and not is_tokens else [turns] if turns else []:
            messages += _read_turn(turn)
    return messages


def parameters(request: Json) -> dict[str, Json]:
    """Everything in a request but its model and its conversation."""
    if not isinstance(request, dict):
        return {} if request is None else {"body": request}
    rest = {key: value for key, value in request.items() if key not in (*_SYSTEM, *_TURNS, "model")}
    if isinstance(rest.get("config"), dict):
        rest["config"] = {key: value for key, value in rest["config"].items() if key not in _SYSTEM}
    return {key: value for key, value in rest.items() if value not in (None, {}, [])}


def requested_model(request: Json, url: str | None) -> str | None:
    for named in (lookup(request, "model"), lookup(request, "model_config", "model")):
        if named and isinstance(named, str):
            return named
    found = _MODEL_IN_URL.search(url or "")
    if not found:
        return None
    from urllib.parse import unquote  # slow to import, and seldom needed

    return unquote(found[found.lastindex or 0])


def without_data_urls(text: str) -> str:
    """Replace embedded files with their type and size."""
    return _DATA_URL.sub(lambda found: f"[{found[1] or 'data'}, {_size(found[2])}]", text)


def without_base64(text: str) -> str:
    text = without_data_urls(text)
    return _BASE64.sub(lambda found: f"[base64, {_size(found[0])}]" if _is_mixed(found[0]) else found[0], text)


def _is_mixed(text: str) -> bool:
    return not text.islower() and not text.isdigit()


def _size(base64: str) -> str:
    return f"{len(base64.rstrip('=')) * 3 // 4:,} bytes"


def _read_turn(turn: Json) -> Iterator[Message]:
    if not isinstance(turn, dict):
        yield Message("user", _flatten(turn))
        return
    role = str(turn.get("role") or ("assistant" if turn.get("type") == "reasoning" or _call(turn) else "user")).lower()
    content = next((turn[key] for key in ("content", "parts", "message") if key in turn), None)
    if "role" not in turn and "parts" not in turn:
        content = turn  # an item of the Responses API
    parts = [*(content if isinstance(content, list) else [content]), *_listed(turn.get("tool_calls"))]
    parts += [{"function": turn["function_call"]}] if "role" in turn and turn.get("function_call") else []
    texts = [f"[image, {_size(str(image))}]" for image in _listed(turn.get("images"))]
    calls = []
    for part in parts:
        if call := _call(part):
            calls.append(call)
        elif (result := _result(part)) is not None:
            yield Message("tool", _flatten(result))
        elif text := _flatten(part):
            texts.append(text)
    if texts or calls:
        yield Message(_ROLES.get(role, role), "\n".join(texts), tuple(calls))


def _listed(value: Json) -> list[Json]:
    return value if isinstance(value, list) else []


def _call(part: Json) -> ToolCall | None:
    if not isinstance(part, dict):
        return None
    call = next((part[key] for key in _CALLS if isinstance(part.get(key), dict)), None)
    if call is None and not str(part.get("type")).endswith(("tool_use", "_call")):
        return None
    call = call or part
    arguments: Json = next((call[key] for key in ("arguments", "args", "input", "action") if call.get(key)), {})
    id_ = part.get("call_id") or part.get("id") or call.get("id") or call.get("toolUseId")
    return ToolCall(
        str(id_) if id_ else None,
        str(call.get("name") or part.get("type")),
        json_text.parse_or_keep(arguments) if isinstance(arguments, str) else arguments,
    )


def _result(part: Json) -> Json:
    if not isinstance(part, dict):
        return None
    if str(part.get("type")).endswith(("_result", "_call_output", "function_response")):
        return part
    return next((part[key] for key in _RESULTS if part.get(key) is not None), None)


def _flatten(value: Json) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return without_base64(value)
    if isinstance(value, list) and not isinstance(lookup(value, 0), int | float):
        return "\n".join(filter(None, map(_flatten, value)))
    if isinstance(value, dict):
        kind = str(value.get("type") or next((key for key, item in value.items() if item is not None), ""))
        if any(word in kind for word in ("thinking", "reasoning", "thought", "cachePoint")) and "text" not in value:
            return "" if kind == "cachePoint" else "[reasoning]"
        if key := next((key for key in _TEXT if value.get(key) is not None), None):
            is_data = key in ("result", "response", "json") and isinstance(value[key], dict)
            return without_base64(json_text.readable(value[key])) if is_data else _flatten(value[key])
        if medium := next((word for word in _MEDIA if word in kind), None):
            return _attachment(medium, value)
    return without_base64(json_text.readable(value))


def _attachment(medium: str, part: Json) -> str:
    """A label made of the part's short strings, with a checksum in place of its data, so that a diff sees a change."""
    words, pending = [], [part]
    while pending:
        for key, value in pending.pop().items():
            if isinstance(value, dict):
                pending.append(value)
            elif isinstance(value, str) and (value.startswith("data:") or key in ("data", "bytes", "file_data")):
                mime, _, data = value.removeprefix("data:").rpartition(";base64,")
                words += [mime, _size(data), f"crc {crc32(data.encode('utf-8', 'replace')):08x}"]
            elif isinstance(value, str) and key not in ("type", "detail"):
                words.append(without_base64(value))
    return f"[{'attachment' if medium == 'inline' else medium}: {', '.join(filter(None, words))}]"
