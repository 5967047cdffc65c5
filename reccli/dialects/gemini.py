"""Gemini's generateContent, in the API's camelCase or the SDK's snake_case. A chunk looks like a whole response."""

import re
from functools import cache

from reccli.dialects.common import endings, logprobs, prompts
from reccli.dialects.common.assembler import Assembler
from reccli.dialects.common.builders import CallBuilder
from reccli.dialects.common.error_replies import ErrorReply, name_for_status
from reccli.dialects.common.volatile import Noise
from reccli.dialects.parameters.gemini import GENERATE_CONTENT
from reccli.model import Json, Message, Part, Prompt, Token
from reccli.model.reply import BlockedPrompt
from reccli.wire.nodes import Node
from reccli.wire.patches import lookup

NAME = "gemini"
NORMAL_ENDINGS = ("STOP", 1)  # over gRPC, it is a number
VOLATILE = {
    "responseId": Noise.MINOR_ID,
    "response_id": Noise.MINOR_ID,
    "createTime": Noise.MINOR_TIME,
    "create_time": Noise.MINOR_TIME,
    "sdk_http_response.headers": Noise.HEADERS,
}
ECHOED = ()
PARAMETERS = GENERATE_CONTENT

_PATH_STEP = r"\.([^.\[]+)|\[(\d{1,4})\]|\['([^']*)'\]"
_ATTACHMENTS = {"inlineData": "inline data", "fileData": "a file"}
_KNOWN_PARTS = ("functionCall", "executableCode", "codeExecutionResult", "toolCall", "toolResponse", *_ATTACHMENTS)
_CITATIONS = (
    ("groundingMetadata", "groundingChunks"),
    ("citationMetadata", "citations"),
    ("citationMetadata", "citationSources"),
)
_USAGE = {
    "promptTokenCount": "input",
    "candidatesTokenCount": "output",
    "cachedContentTokenCount": "cached",
    "thoughtsTokenCount": "reasoning",
    "totalTokenCount": "total",
}

_ERROR_STATUSES = {
    400: "INVALID_ARGUMENT",
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    500: "INTERNAL",
    503: "UNAVAILABLE",
    504: "DEADLINE_EXCEEDED",
}


@cache
def _snake(name: str) -> str:
    return re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), name)


def _key(holder: Json, name: str) -> str:
    if name in holder:
        return name
    return _snake(name)


def _get(holder: Json, name: str) -> Json:
    return holder.get(_key(holder, name))


def _at(node: Node, name: str) -> Node:
    return node.first(name, _snake(name))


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
        out.usage(usage, {_key(usage, key): name for key, name in _USAGE.items()})
    if reason := _get(_get(event, "promptFeedback") or {}, "blockReason"):
        out.reply.error = BlockedPrompt("the prompt was blocked", str(reason))
    for position, candidate in enumerate(candidates):
        _read_candidate(candidate, candidate.get("index", position) or 0, out)


def _read_candidate(candidate: Json, index: int, out: Assembler) -> None:
    out.finish(candidate, _key(candidate, "finishReason"), endings.GEMINI, index)
    for part in (candidate.get("content") or {}).get("parts") or ():
        _read_part(part, index, out)
    if result := _get(candidate, "logprobsResult"):
        out.tokens(_tokens(result), candidate, _key(candidate, "logprobsResult"), choice=index)
    for outer, inner in _CITATIONS:
        if metadata := _get(candidate, outer):
            out.cite(metadata, _key(metadata, inner), choice=index, may_repeat=True)


def _read_part(part: Json, index: int, out: Assembler) -> None:
    if part.get("thought") and part.get("text") is not None:
        out.text(part, "text", "reasoning", choice=index)
        out.mark_read(part, "thought")
    else:
        out.text(part, "text", choice=index)
    if (function := _get(part, "functionCall")) is not None:
        _read_call(function, index, out)
    if _get(part, "executableCode"):
        call = out.open_call("code", None, "code_execution", choice=index, by_client=False)
        out.arguments(call, part, _key(part, "executableCode"))
    if _get(part, "codeExecutionResult"):
        out.tool_output(None, part, _key(part, "codeExecutionResult"), index)
    if used := _get(part, "toolCall"):  # a tool that Google runs, such as its search
        name = str(_get(used, "toolType") or "tool").lower()
        out.arguments(out.open_call("tool", used.get("id"), name, choice=index, by_client=False), used, "args")
    if answer := _get(part, "toolResponse"):
        out.tool_output(answer.get("id"), answer, "response", index)
    for name, note in _ATTACHMENTS.items():
        if _get(part, name):
            out.note(note, index)
    kinds = [key for key, value in part.items() if isinstance(value, dict)]
    if kinds and not part.get("text") and not any(_get(part, name) is not None for name in _KNOWN_PARTS):
        out.warn("unread-output", f"a part with {kinds[0]} was not read; `reccli get` shows it")
    out.media(_get(part, "inlineData"), "data", index)


def _read_call(function: Json, index: int, out: Assembler) -> None:
    if function.get("name"):
        out.arguments(out.open_call(None, function.get("id"), function["name"], choice=index), function, "args")
    if partials := _get(function, "partialArgs"):
        for partial in partials:
            _read_partial_argument(partial, out.call(None, index), index, out)
        out.mark_read(function, _key(function, "partialArgs"))


def _read_partial_argument(partial: Json, call: CallBuilder, index: int, out: Assembler) -> None:
    """Read one streamed piece of a call's arguments: a value at a JSON path, or part of a string there."""
    path = _get(partial, "jsonPath")
    steps: list[Json] = []
    for name, number, quoted in re.findall(_PATH_STEP, path):
        steps.append(int(number) if number else name or quoted)
    value = _get(partial, "numberValue")
    if _get(partial, "stringValue") is not None:
        streamed = out.channel(index, f"argument {len(out.choice(index).calls)} {path}")
        out.add(streamed, partial, _key(partial, "stringValue"))
        value = streamed.text
    elif value is None:
        value = _get(partial, "boolValue")
    call.by_path = _with(call.parsed_arguments(), steps, value)


def _with(container: Json, steps: list[Json], value: Json) -> Json:
    if not steps:
        return value
    step, inner = steps[0], _with(lookup(container, steps[0]), steps[1:], value)
    if isinstance(step, str):
        return (container or {}) | {step: inner}
    items = container or []
    return [*items[:step], *[None] * (step - len(items)), inner, *items[step + 1 :]]


def _tokens(result: Json) -> list[Token]:
    """Read Gemini's logprobs as tokens. A missing logprob is zero, since protobuf's JSON leaves zeros out."""
    steps = _get(result, "topCandidates")
    tokens = []
    for position, chosen in enumerate(logprobs.from_entries(_get(result, "chosenCandidates"))):
        rivals = logprobs.from_entries(lookup(steps, position, "candidates"))
        top = tuple((rival.text, rival.logprob or 0.0) for rival in rivals)
        tokens.append(Token(chosen.text, chosen.logprob or 0.0, top))
    return tokens


def read_prompt(body: Node, url: str) -> Prompt | None:
    contents = body.at("contents")
    if contents.value is None:
        return None
    settings = body.at("config") if body.has("config") else body  # the SDK's arguments, or the API's body
    instruction = _at(settings, "systemInstruction")
    found = []
    for turn in prompts.items(instruction):
        found += _turn(turn, "system")
    for turn in prompts.items(contents):
        role = prompts.string(turn.at("role")).value or "user"
        found += _turn(turn, "assistant" if role == "model" else role)
    return prompts.build(body, found, contents, instruction, tools=settings.at("tools"))


def _turn(turn: Node, role: str) -> list[Message]:
    if not turn.has("parts"):
        return prompts.messages(role, prompts.parts(turn, _part), turn)
    read = [turn.at("parts")]
    if role != "system" or turn.get("role") in ("user", "system"):  # an instruction's role means nothing
        read.append(prompts.string(turn.at("role")))
    return prompts.messages(role, prompts.parts(turn.at("parts"), _part), turn, *read)


def _part(part: Node) -> Part | None:
    call, result = _at(part, "functionCall"), _at(part, "functionResponse")
    if call.has():
        return prompts.tool_call(part, call.at("id"), call.at("name"), call.at("args"))
    if result.has():
        return prompts.tool_result(part, result.at("id"), result.at("response"), prompts.as_json_text)
    if part.get("thought") is True:
        return prompts.reasoning(part, part.at("text"), part.at("thought"))
    return prompts.text(part, part.at("text"))


def error_reply(status: int, message: str) -> ErrorReply:
    error = {"code": status, "message": message, "status": name_for_status(_ERROR_STATUSES, status)}
    return ErrorReply({"error": error})
