"""Gemini's generateContent, in the API's camelCase or the SDK's snake_case. A chunk looks like a whole response."""

import re
from functools import cache

from reccli.dialects import logprobs
from reccli.dialects.assembler import Assembler, Call
from reccli.dialects.noise import Noise
from reccli.model import Failure, Json, Token
from reccli.wire.patches import lookup

NAME = "gemini"

VOLATILE = {
    "responseId": Noise.MINOR_ID,
    "response_id": Noise.MINOR_ID,
    "createTime": Noise.MINOR_TIME,
    "create_time": Noise.MINOR_TIME,
}

_PATH_STEP = re.compile(r"\.([^.\[]+)|\[(\d{1,4})\]|\['([^']*)'\]")
_ATTACHMENTS = {"inlineData": "inline data", "fileData": "a file", "executableCode": "code that the provider ran"}


@cache
def _snake(name: str) -> str:
    return re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), name)


def _key(holder: Json, name: str) -> str:
    return name if name in holder else _snake(name)


def _get(holder: Json, name: str) -> Json:
    return holder.get(_key(holder, name))


def claims(event: Json) -> bool:
    candidate = lookup(event, "candidates", 0)
    if isinstance(candidate, dict):
        return isinstance(candidate.get("content"), dict) or bool(_get(candidate, "finishReason"))
    has_metadata = any(isinstance(_get(event, name), dict) for name in ("usageMetadata", "promptFeedback"))
    return has_metadata and event.keys().isdisjoint(("embedding", "embeddings", "expireTime"))  # those report usage too


def read(event: Json, out: Assembler) -> None:
    id_, candidates = _get(event, "responseId"), event.get("candidates") or ()
    if candidates and id_ != out.reply.id and out.reply.complete:
        out.begin()
    out.reply.id = id_
    out.model(_get(event, "modelVersion"))
    if usage := _get(event, "usageMetadata"):
        out.usage(usage, _key(usage, "promptTokenCount"), _key(usage, "candidatesTokenCount"))
    if reason := _get(_get(event, "promptFeedback") or {}, "blockReason"):
        out.reply.error = Failure("the prompt was blocked", str(reason))
    for position, candidate in enumerate(candidates):
        index = candidate.get("index") or (position if "index" not in candidate else 0)
        out.finish(_get(candidate, "finishReason"), index)
        for part in (candidate.get("content") or {}).get("parts") or ():
            _read_part(part, index, out)
        if result := _get(candidate, "logprobsResult"):
            out.tokens(_tokens(result), candidate, _key(candidate, "logprobsResult"), choice=index)


def _read_part(part: Json, index: int, out: Assembler) -> None:
    out.text(part, "text", "reasoning" if part.get("thought") else "text", choice=index)
    if (function := _get(part, "functionCall")) is not None:
        if function.get("name"):
            out.arguments(out.open_call(None, function.get("id"), function["name"], choice=index), function, "args")
        for partial in _get(function, "partialArgs") or ():
            _read_partial_argument(partial, out.call(None, index), index, out)
    for name, note in _ATTACHMENTS.items():
        if _get(part, name):
            out.note(note, index)
    out.media(lookup(_get(part, "inlineData"), "data"), index)


def _read_partial_argument(partial: Json, call: Call, index: int, out: Assembler) -> None:
    """Arguments may stream as values at JSON paths, and a string in several pieces."""
    path = _get(partial, "jsonPath")
    steps = [int(number) if number else name or quoted for name, number, quoted in _PATH_STEP.findall(path)]
    if _get(partial, "stringValue") is not None:
        strand = out.strand(index, f"argument {len(out.draft(index).calls)} {path}")
        out.add(strand, partial, _key(partial, "stringValue"))
        value: Json = strand.text
    else:
        value = next(
            (found for name in ("numberValue", "boolValue") if (found := _get(partial, name)) is not None), None
        )
    call.value = _with(call.value, steps, value)


def _with(container: Json, steps: list[Json], value: Json) -> Json:
    if not steps:
        return value
    step, inner = steps[0], _with(lookup(container, steps[0]), steps[1:], value)
    if isinstance(step, str):
        return (container or {}) | {step: inner}
    items = container or []
    return [*items[:step], *[None] * (step - len(items)), inner, *items[step + 1 :]]


def _tokens(result: Json) -> list[Token]:
    def entries(candidates: Json) -> list[Token]:
        # Protobuf's JSON leaves out a zero.
        return [token._replace(logprob=token.logprob or 0.0) for token in logprobs.from_entries(candidates)]

    tops = [entries(step.get("candidates")) for step in _get(result, "topCandidates") or ()]
    return [
        token._replace(top=tuple((other.text, other.logprob or 0.0) for other in tops[i]) if i < len(tops) else ())
        for i, token in enumerate(entries(_get(result, "chosenCandidates")))
    ]
