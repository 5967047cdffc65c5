"""Cohere's v1 chat and generate. A stream's last event holds the whole response again."""

from reccli.dialects.common import endings, prompts
from reccli.dialects.common.assembler import Assembler
from reccli.dialects.common.error_replies import ErrorReply, is_retried
from reccli.dialects.common.volatile import Noise, under
from reccli.dialects.parameters.cohere import V1
from reccli.model import Json, Prompt
from reccli.wire.nodes import Node
from reccli.wire.patches import lookup

NAME = "cohere-v1"
NORMAL_ENDINGS = (None, "COMPLETE", "STOP_SEQUENCE")
VOLATILE = under(("", "response."), dict.fromkeys(("id", "response_id", "generation_id", "generations.*.id"), Noise.ID))
ECHOED = ("prompt",)
PARAMETERS = V1

USAGE = {"input_tokens": "input", "output_tokens": "output"}

_EVENTS = ("stream-start", "text-generation", "tool-calls-chunk", "tool-calls-generation", "stream-end")
_ROLES = {"USER": "user", "CHATBOT": "assistant", "SYSTEM": "system", "TOOL": "tool"}


def claims(event: Json) -> bool:
    is_chat = isinstance(event.get("text"), str) and ("generation_id" in event or "response_id" in event)
    is_generation = isinstance(lookup(event, "generations", 0, "text"), str) and "id" in event
    return is_chat or is_generation or event.get("event_type") in _EVENTS


def read(event: Json, out: Assembler) -> None:
    kind = event.get("event_type")
    if kind in (None, "stream-start"):
        out.begin()
    out.reply.chunked = kind is not None
    if kind == "text-generation":
        out.text(event, "text", choice=event.get("index") or 0)
    elif kind == "citation-generation":
        out.cite(event, "citations")
    elif kind == "tool-calls-chunk":
        _read_call_chunk(event, out)
    elif kind == "tool-calls-generation":
        out.whole(out.channel(0, "reasoning"), event, "text")
        _read_calls(event, out)
    elif kind == "stream-end":
        _read_response(event.get("response") or {}, out)
        out.finish(event, "finish_reason", endings.COHERE_V1)
    elif kind is None:
        _read_response(event, out)
        out.finish(event, "finish_reason", endings.COHERE_V1)


def _read_call_chunk(event: Json, out: Assembler) -> None:
    out.text(event, "text", "reasoning")
    if fragment := event.get("tool_call_delta"):
        if fragment.get("name"):
            out.open_call(fragment.get("index"), None, fragment["name"])
        out.arguments(out.call(fragment.get("index")), fragment, "parameters")


def _read_response(response: Json, out: Assembler) -> None:
    for index, generation in enumerate(response.get("generations") or [response]):
        channel = "text"
        if generation.get("tool_calls") and out.choice(index).text("reasoning") == generation.get("text"):
            channel = "reasoning"  # it is the plan for those calls
        out.whole(out.channel(index, channel), generation, "text")
        out.finish(generation, "finish_reason", endings.COHERE_V1, index)
    _read_calls(response, out)
    out.cite(response, "citations", may_repeat=True)
    if history := response.get("chat_history"):
        out.repeat(out.channel(0, "text"), history[-1], "message")
    out.usage(lookup(response, "meta", "billed_units"), USAGE)
    out.usage(lookup(response, "meta", "tokens"), USAGE)
    out.reply.ended = True


def _read_calls(holder: Json, out: Assembler) -> None:
    if not out.choice().calls:
        for entry in holder.get("tool_calls") or ():
            out.arguments(out.open_call(None, None, entry.get("name")), entry, "parameters")


def read_prompt(body: Node, url: str) -> Prompt | None:
    preamble, history, question = body.at("preamble"), body.at("chat_history"), prompts.string(body.at("message"))
    if question.value is None and history.value is None:
        return None
    found = prompts.system(preamble, prompts.no_part)
    for turn in prompts.items(history):
        role, content = prompts.string(turn.at("role")), prompts.content_of(turn, "message")
        parts = prompts.parts(content, prompts.no_part)
        found += prompts.messages(_ROLES.get(role.value, role.value or "user"), parts, turn, role, content)
    if question.value:
        found += prompts.messages("user", prompts.parts(question, prompts.no_part), question)
    return prompts.build(body, found, preamble, history, question)


def error_reply(status: int, message: str) -> ErrorReply:
    return ErrorReply({"message": message}, attempts=3 if is_retried(status) else 1)
