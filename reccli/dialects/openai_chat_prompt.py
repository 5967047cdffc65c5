"""Reads the `messages` of an OpenAI chat request, with the fields that other servers add."""

from reccli.dialects.common import prompts
from reccli.model import Media, Message, Part, Prompt, Reasoning, ToolResult
from reccli.wire.nodes import Node

_REASONING_KEYS = ("reasoning_content", "reasoning", "thinking", "tool_plan")
_EXTRAS = frozenset((*_REASONING_KEYS, "images", "tool_calls", "function_call"))


def read(body: Node, url: str) -> Prompt | None:
    turns = body.at("messages")
    if not isinstance(turns.value, list):
        return None
    return prompts.build(body, read_turns(turns, _part), turns)


def read_turns(turns: Node, read_part: prompts.PartReader) -> list[Message]:
    found = []
    for turn in turns.items():
        found += _turn(turn, read_part)
    return found


def _turn(turn: Node, read_part: prompts.PartReader) -> list[Message]:
    role, content = prompts.string(turn.at("role")), prompts.content_of(turn, "content")
    parts = prompts.parts(content, read_part)
    if role.value == "tool":
        call_id = prompts.string(turn.at("tool_call_id"))
        result = ToolResult(call_id.value, tuple(parts), content.location)
        return prompts.messages("tool", [result], turn, role, content, call_id)
    if not turn.has() or _EXTRAS.isdisjoint(turn.value):
        return prompts.messages(role.value or "user", parts, turn, role, content)

    thought = prompts.string(turn.first(*_REASONING_KEYS))
    if thought.value:
        parts.insert(0, Reasoning(thought.value, thought.location))
    images, calls, old_call = turn.at("images"), turn.at("tool_calls"), turn.at("function_call")
    for image in prompts.items(images):
        parts.append(Media("image", image.value, image.location))
    parts += prompts.parts(calls, _call)
    if old_call.value is not None:
        parts += prompts.parts(old_call, _call)
    return prompts.messages(role.value or "user", parts, turn, role, content, thought, images, calls, old_call)


def _part(part: Node) -> Part | None:
    if part.get("type") == "text":
        return prompts.text(part, part.at("text"), part.at("type"))
    return None


def _call(call: Node) -> Part | None:
    if not call.has():
        return None
    function = call.first("function", "custom")
    if not function.has():
        function = call
    if call.get("type") == "function":
        usual_type = [call.at("type")]
    else:
        usual_type = []
    return prompts.tool_call(
        call, call.at("id"), function.at("name"), function.first("arguments", "input"), *usual_type
    )
