"""Guesses whether an exchange that no dialect reads was a model call. The guess causes a warning, and nothing else."""

import re
from collections.abc import Iterator

from reccli.containers.protocol import StoredExchange
from reccli.dialects.common import prompts
from reccli.model import Json
from reccli.wire import json_text
from reccli.wire.patches import children

_GENERATION_URL = re.compile(
    r"[/:](completions?|(stream)?generate(content)?|chat|messages|responses|interactions|converse|invoke)[\w-]*(\?|$)",
    re.IGNORECASE,
)
_PROMPT_KEYS = frozenset(("messages", "message", "prompt", "contents", "input", "inputs", "query", "question"))
_ACCEPTED = (202, 204)
_MODEL_KEY = r"(?i)(?:\w*model|engine|deployment)[_-]?(?:id|name|uri|ref)?"
_MESSAGES_KEY = r"(?i)\w*messages|contents|\w*history|conversation"


def may_be_one(stored: StoredExchange) -> bool:
    """Tell whether an unread response may be a model's reply, rather than telemetry or other traffic."""
    is_stream, request = stored.response.is_stream, stored.request
    if stored.status in _ACCEPTED and not stored.response.data:
        return False
    if _has_a_model_and_messages(stored):
        return True
    if stored.method not in (None, "POST"):
        return False
    is_generation = bool(_GENERATION_URL.search(stored.url or ""))
    if request is None:
        return is_generation or (is_stream and not stored.url)
    has_a_prompt = isinstance(request, dict) and not _PROMPT_KEYS.isdisjoint(request)
    return (is_generation or is_stream) and (has_a_prompt or bool(prompts.requested_model(request, stored.url)))


def _has_a_model_and_messages(stored: StoredExchange) -> bool:
    has_a_model, has_messages = bool(prompts.requested_model(stored.request, stored.url)), False
    for key, value in _list_fields(stored.request):
        has_a_model |= bool(value and isinstance(value, str | dict) and re.fullmatch(_MODEL_KEY, key))
        has_messages |= bool(value and isinstance(value, list) and re.fullmatch(_MESSAGES_KEY, key))
        if has_a_model and has_messages:
            return True
    return False


def _list_fields(body: Json) -> Iterator[tuple[str, Json]]:
    """Yield the fields at every depth of a body, and those of any JSON that is inside its strings."""
    pending = [body]
    while pending:
        for key, value in children(pending.pop()):
            if isinstance(value, str) and value.startswith(("{", "[")):
                value = json_text.parse_or_keep(value)
            if isinstance(value, dict | list):
                pending.append(value)
            if isinstance(key, str):
                yield key, value
