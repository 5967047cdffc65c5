"""Turns an exchange into plain values, with all of its fields except the volatile ones.

Git's diff driver uses this too, so it imports nothing heavy.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

from reccli.dialects import summaries
from reccli.dialects.common import volatile
from reccli.dialects.common.media import abridged
from reccli.meaning import prompt_meaning, urls_and_headers
from reccli.meaning.prompt_meaning import Links
from reccli.model import Choice, Exchange, Json, Summary
from reccli.recording.ids import IssuedId

_DAMAGE = ("cut-short", "unreadable-event")
_OUTCOMES = {
    **dict.fromkeys(("stop", "end_turn", "stop_sequence", "completed", "complete", "eos", "word", "1"), "stop"),
    **dict.fromkeys(("length", "max_tokens", "limit", "incomplete", "2"), "length"),
}


def meaning(exchange: Exchange, issued: Mapping[str, Sequence[IssuedId]]) -> dict[str, Json]:
    """Return an exchange as the values that `diff` compares.

    What the recording lacks is left out, so that it is not compared. `issued` are the ids that its file hands out.
    """
    links = Links(issued, exchange.number)
    found: dict[str, Json] = {"kind": exchange.kind}
    if exchange.model:
        found["model"] = exchange.model
    found |= _http(exchange, links)
    if exchange.request.body is not None:
        found["prompt"] = prompt_meaning.messages(exchange.prompt, links)
        settings = prompt_meaning.settings(exchange.prompt, links)
        found["parameters"] = {name: setting.value for name, setting in settings.items()}
        if (asked := exchange.prompt.parameters.get("stream", exchange.streamed)) != exchange.streamed:
            found["parameters"]["stream"] = asked  # it is noise only where the reply came as it asked
    found["choices"] = list(map(choice_meaning, exchange.choices))
    if exchange.summary:
        found |= _summary(exchange.summary, links)
    if exchange.usage:
        found["usage"] = {name: count for name, count in exchange.usage._asdict().items() if count is not None}
    found["error"] = exchange.error and abridged(asdict(exchange.error))
    found["damaged"] = any(problem.code in _DAMAGE for problem in exchange.problems)
    rest = exchange.rest
    found["rest"] = abridged(links.in_value(rest.fields))
    found["echo"] = abridged(links.in_value(rest.echoes))
    found["recorder"] = abridged(rest.recorder)
    return found


def _http(exchange: Exchange, links: Links) -> dict[str, Json]:
    request, found = exchange.request, dict[str, Json]()
    if request.method:
        found["method"] = request.method
    if request.url:
        found["url"] = links.in_url(urls_and_headers.without_credentials(request.url))
    if exchange.status is not None:
        found["status"] = exchange.status
    if request.headers:
        found["request_headers"] = urls_and_headers.lasting_headers(request.headers)
    if exchange.headers:
        found["response_headers"] = urls_and_headers.lasting_headers(exchange.headers)
    return found


def choice_meaning(choice: Choice) -> Json:
    tree = {
        "index": choice.number,
        "reasoning": choice.reasoning,
        "text": choice.text,
        "commentary": choice.commentary,
        "refusal": choice.refusal,
        "tool_calls": [{"name": call.name, "arguments": call.arguments} for call in choice.tool_calls],
        "provider_tools": [tool._asdict() for tool in choice.provider_tools],
        "citations": [citation.stored for citation in choice.citations],
        "notes": list(choice.notes),
        "finish_reason": choice.finish_reason,
        "logprobs": len(choice.tokens),  # they are compared as tokens, and are here so that `--ignore` can name them
    }
    return abridged(tree)


def _summary(summary: Summary, links: Links) -> dict[str, Json]:
    if summary.kind == "embeddings":
        return {"embeddings": summary.value}
    if summary.kind == "models":
        entries = _without_volatile({"models": list(summary.value.values())}, summary.kind)["models"]
        return {"models": dict(zip(summary.value, entries, strict=True))}
    return {"result": abridged(links.in_value(_without_volatile(summary.value, summary.kind)))}


def _without_volatile(body: Json, kind: str) -> Json:
    return volatile.without(body, summaries.VOLATILE.get(kind, {}))


def outcome(choice: Choice) -> str | None:
    """Return a choice's finish reason in words that every dialect shares."""
    word = str(choice.finish_reason).lower()
    shared = _OUTCOMES.get(word, word)
    if choice.tool_calls and (shared == "stop" or "tool" in word or word in ("function_call", "requires_action")):
        return "tool_calls"
    if choice.finish_reason is None:
        return None
    return shared
