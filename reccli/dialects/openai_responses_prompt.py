"""Reads the `input` of an OpenAI Responses request.

Requests for embeddings and speech have theirs in the same place.
"""

from reccli.dialects.common import prompts
from reccli.model import Json, Message, Part, Prompt, Reasoning
from reccli.wire.nodes import Node

_TEXT_TYPES = ("input_text", "output_text", "text")
_USUAL_TYPES = ("message", "reasoning", "function_call", "function_call_output")


def read(body: Node, url: str) -> Prompt | None:
    items, instructions = body.at("input"), body.at("instructions")
    variables = body.at("prompt", "variables")  # of a prompt that is stored with the provider
    if (items.value is None and not variables.has()) or body.has("messages"):
        return None
    found = prompts.system(instructions, _part) + prompts.variables(variables, _part)
    for item in prompts.items(items):
        found += _item(item)
    return prompts.build(body, found, items, instructions, variables)


def _item(item: Node) -> list[Message]:
    kind, role = str(item.get("type")), prompts.string(item.at("role"))
    read = []
    if kind in _USUAL_TYPES:
        read.append(item.at("type"))
    if role.value:
        content = item.at("content")
        return prompts.messages(role.value, prompts.parts(content, _part), item, role, content, *read)
    if kind == "reasoning":
        return _reasoning(item)
    if kind.endswith("_call_output"):
        result = prompts.tool_result(item, item.at("call_id"), item.at("output"), _part, *read)
        return prompts.messages("tool", [result], item)
    if kind == "mcp_approval_response":
        answer = prompts.tool_result(item, item.at("approval_request_id"), item.at("approve"), prompts.as_json_text)
        return prompts.messages("tool", [answer], item)
    if kind.endswith("_call") or kind == "mcp_approval_request":
        arguments = item.first("arguments", "input", "action", "code", "operation")
        call = prompts.tool_call(item, item.first("call_id", "id"), item.at("name"), arguments, *read)
        return prompts.messages("assistant", [call], item)
    return prompts.messages("user", prompts.parts(item, _part), item)


def _reasoning(item: Node) -> list[Message]:
    summary, content = item.at("summary"), item.at("content")
    parts: list[Json] = prompts.parts(summary, _thought) + prompts.parts(content, _thought)
    return prompts.messages(
        "assistant", parts or [Reasoning("", item.location)], item, item.at("type"), summary, content
    )


def _thought(part: Node) -> Part | None:
    if part.get("type") == "summary_text":
        return prompts.reasoning(part, part.at("text"), part.at("type"))
    if part.has("text"):
        return prompts.reasoning(part, part.at("text"))
    return None


def _part(part: Node) -> Part | None:
    if part.get("type") in _TEXT_TYPES:
        return prompts.text(part, part.at("text"), part.at("type"))
    return None
