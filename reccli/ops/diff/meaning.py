"""An exchange as plain values, with nothing that changes when the same answer is recorded again.

The git driver uses this too, so it imports nothing heavy.
"""

import re

from reccli.dialects import prompts
from reccli.model import Choice, Exchange, Json, ToolCall

# How a request is delivered, rather than what it asks.
_DELIVERY = {"stream", "stream_options", "return_progress", "timings_per_token", "test_id", "anthropic_version"}
_GROUPS = ("generation_config", "config", "options", "inference_config", "extra_body")
_TOKEN_LIMITS = {"max_completion_tokens", "max_output_tokens", "max_new_tokens", "num_predict", "n_predict"}
_NOISY_KEY = re.compile(r"(?:^|_)(?:id|at|time|created|updated|timestamp|duration)$|[a-z](?:Id|At|Time)$")
_DAMAGE = ("cut-short", "unreadable-event")

_OUTCOMES = {
    "stop": ("stop", "end_turn", "stop_sequence", "completed", "complete", "eos", "word", "1"),
    "length": ("length", "max_tokens", "limit", "incomplete", "2"),
}


def meaning(exchange: Exchange) -> dict[str, Json]:
    """What the recording lacks is left out, so that it is not compared."""
    found: dict[str, Json] = {"kind": exchange.kind}
    if exchange.model:
        found["model"] = exchange.model
    if exchange.request is not None:
        found["prompt"] = [
            {"role": message.role, "text": message.text, "tool_calls": _calls(message.tool_calls)}
            for message in prompts.conversation(exchange.request)
        ]
        found["parameters"] = _parameters(exchange.request)
    found["choices"] = [_choice(choice) for choice in exchange.choices]
    if summary := exchange.summary:
        found[summary.kind if summary.kind in ("embeddings", "models") else "result"] = (
            sorted(summary.value) if summary.kind == "models" else _without_noise(summary.value)
        )
    if exchange.usage:
        found["usage"] = {way: count for way, count in exchange.usage._asdict().items() if count is not None}
    found["error"] = exchange.error and exchange.error._asdict()
    found["damaged"] = any(problem.code in _DAMAGE for problem in exchange.problems)
    return found


def _choice(choice: Choice) -> Json:
    return {
        "reasoning": choice.reasoning,
        "text": choice.text,
        "refusal": choice.refusal,
        "tool_calls": _calls(choice.tool_calls),
        "notes": list(choice.notes),
        "finish_reason": choice.finish_reason,
    }


def _calls(calls: tuple[ToolCall, ...]) -> Json:
    return [{"name": call.name, "arguments": call.arguments} for call in calls]


def _parameters(request: Json) -> dict[str, Json]:
    """Flat and in snake_case, so that one setting has one name in every dialect."""
    flat = {}
    pending = list(prompts.parameters(request).items())
    for key, value in pending:
        name = re.sub("(?<=[a-z])[A-Z]", lambda capital: "_" + capital[0].lower(), key)
        if name in _GROUPS and isinstance(value, dict):
            pending += value.items()
        elif name not in _DELIVERY and value not in (None, {}, []):
            name = "max_tokens" if name in _TOKEN_LIMITS and "max_tokens" not in request else name
            flat[name] = "(an id)" if name.startswith("previous_") and name.endswith("_id") else value
    return flat


def _without_noise(value: Json) -> Json:
    if isinstance(value, dict):
        return {key: _without_noise(item) for key, item in value.items() if not _NOISY_KEY.search(key)}
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return list(map(_without_noise, value))
    return value


def outcome(choice: Choice) -> str | None:
    """The finish reason in words that every dialect shares."""
    word = str(choice.finish_reason).lower()
    shared = next((name for name, words in _OUTCOMES.items() if word in words), word)
    if choice.tool_calls and (shared == "stop" or "tool" in word or word in ("function_call", "requires_action")):
        return "tool_calls"
    return None if choice.finish_reason is None else shared
