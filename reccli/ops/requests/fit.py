"""Decides whether a recorded reply could be the answer to a changed request.

If it could not, the test must be recorded again.
"""

from collections.abc import Callable, Sequence

from reccli.model import Exchange, Json
from reccli.ops.diff.differences import Difference
from reccli.ops.requests.parsed_request import ParsedRequest
from reccli.wire import json_text
from reccli.wire.patches import lookup, strings

_NEVER = {"model": "it asks another model", "url": "it goes to another URL", "method": "it has another method"}
_CONTENT = ("input", "inputs", "prompt", "query", "documents", "passages", "texts", "body", "instructions")


def why_reply_does_not_fit(changes: Sequence[Difference], live: ParsedRequest, reply: Exchange) -> str | None:
    for change in changes:
        if change.location[0] in _NEVER:
            return _NEVER[str(change.location[0])]
    if reply.kind == "tool-result":
        return "a tool's result belongs to its arguments"
    changed = {str(change.location[1]) for change in changes if change.location[0] == "parameters"}
    if "stream" in changed and bool(live.parameters.get("stream")) != reply.streamed:
        return "it switches to or from streaming"
    if "tools" in changed and (name := _tool_not_offered(live, reply)):
        return f"the reply calls {name}, which is no longer offered"
    for name in sorted(changed & _SATISFIES.keys()):
        if not _SATISFIES[name](live.parameters.get(name), reply):
            return f"the reply lacks what `{name}` asks for"
    return None


def changes_the_prompt(changes: Sequence[Difference], live: ParsedRequest) -> bool:
    return any(_is_in_the_prompt(change, live) for change in changes)


def _is_in_the_prompt(change: Difference, live: ParsedRequest) -> bool:
    """Tell whether a change is to the prompt, rather than to a setting.

    In a request with no messages, any value that was there before counts as prompt.
    """
    subject, *inner = change.location
    if subject != "parameters":
        return subject == "prompt"
    is_added_or_removed = change.only and len(inner) == 1
    return inner[0] in _CONTENT or not (live.messages or is_added_or_removed)


def _tool_not_offered(live: ParsedRequest, reply: Exchange) -> str | None:
    offered = {text for location, text in strings(live.parameters.get("tools")) if location[-1] in ("name", "type")}
    for choice in reply.choices:
        for call in choice.tool_calls:
            if call.name not in offered:
                return call.name
    return None


def _has_logprobs(asked: Json, reply: Exchange) -> bool:
    if type(asked) is int:
        return _has_alternatives(asked, reply)
    return not asked or any(choice.tokens for choice in reply.choices)


def _has_alternatives(asked: Json, reply: Exchange) -> bool:
    firsts = [choice.tokens[0] for choice in reply.choices if choice.tokens]
    return not asked or (bool(firsts) and all(len(token.top) >= asked for token in firsts))


def _has_as_many_choices(asked: Json, reply: Exchange) -> bool:
    return bool((asked or 1) == len(reply.choices))


def _has_usage(options: Json, reply: Exchange) -> bool:
    return not lookup(options, "include_usage") or reply.usage is not None


def _is_in_the_format(asked: Json, reply: Exchange) -> bool:
    if "json" not in json_text.readable(asked):
        return True
    texts = [choice.text for choice in reply.choices if not choice.tool_calls]
    required = lookup(asked, "json_schema", "schema", "required") or lookup(asked, "format", "schema", "required") or ()
    for answer in map(json_text.parse_or_keep, texts):
        if not isinstance(answer, dict | list) or any(key not in answer for key in required):
            return False
    return True


def _obeys_tool_choice(asked: Json, reply: Exchange) -> bool:
    called = {call.name for choice in reply.choices for call in choice.tool_calls}
    mode = lookup(asked, "type") or asked
    if name := lookup(asked, "function", "name") or lookup(asked, "name"):
        return called == {name}
    if mode in ("required", "any"):
        return bool(called)
    return mode != "none" or not called


def _has_thought(asked: Json, reply: Exchange) -> bool:
    is_switched_on = asked is True or lookup(asked, "type") == "enabled"
    is_wanted = is_switched_on or lookup(asked, "summary") or lookup(asked, "includeThoughts")
    return not is_wanted or any(choice.reasoning for choice in reply.choices)


def _is_not_asked(asked: Json, reply: Exchange) -> bool:
    """Accept the reply only if the parameter asks for nothing.

    This is for output whose presence reccli cannot check.
    """
    return not asked


def _never(asked: Json, reply: Exchange) -> bool:
    """Accept no reply. This is for a parameter that decides the shape of the answer."""
    return False


_SATISFIES: dict[str, Callable[[Json, Exchange], bool]] = {
    "stream_options": _has_usage,
    "tool_choice": _obeys_tool_choice,
    "prompt_logprobs": lambda asked, reply: asked is None or bool(reply.prompt_tokens),
    **dict.fromkeys(("logprobs", "response_logprobs", "n_probs"), _has_logprobs),
    "top_logprobs": _has_alternatives,
    **dict.fromkeys(("n", "candidate_count"), _has_as_many_choices),
    **dict.fromkeys(("response_format", "text", "format", "response_mime_type", "output_config"), _is_in_the_format),
    **dict.fromkeys(("thinking", "think", "reasoning", "thinking_config"), _has_thought),
    **dict.fromkeys(("include", "modalities", "response_modalities", "audio", "echo"), _is_not_asked),
    **dict.fromkeys(("dimensions", "encoding_format", "output_dimensionality"), _never),
}
