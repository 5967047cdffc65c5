"""Gemini Interactions, with content blocks under `outputs` or, in later revisions, under `steps`."""

from reccli.dialects import gemini
from reccli.dialects.common import endings, prompts
from reccli.dialects.common.assembler import Assembler, listed
from reccli.dialects.common.volatile import Noise, under
from reccli.dialects.parameters.gemini import INTERACTIONS
from reccli.model import Json, Message, Part, Prompt
from reccli.wire.nodes import Node

NAME = "gemini-interactions"
NORMAL_ENDINGS = ("completed", "requires_action")
VOLATILE = {
    **under(("", "interaction."), {"id": Noise.MINOR_ID, "created": Noise.MINOR_TIME, "updated": Noise.MINOR_TIME}),
    **under(("", "interaction."), {"previous_interaction_id": Noise.HANDLE}),
    "interaction_id": Noise.MINOR_ID,
    "event_id": Noise.MINOR_ID,
}
ECHOED = ("system_instruction", "tools", "generation_config", "service_tier", "interaction.service_tier")
PARAMETERS = INTERACTIONS
error_reply = gemini.error_reply

_USAGE = {
    "total_input_tokens": "input",
    "total_output_tokens": "output",
    "total_cached_tokens": "cached",
    "total_thought_tokens": "reasoning",
    "total_tokens": "total",
}
_STEP_ROLES = {"user_input": "user", "model_output": "assistant"}
_OWN_STEPS = (*_STEP_ROLES, "function_result", "thought")


def claims(event: Json) -> bool:
    is_event = str(event.get("event_type")).startswith(("interaction.", "content.", "step."))
    return is_event or event.get("object") == "interaction"


def read(event: Json, out: Assembler) -> None:
    kind, index = event.get("event_type"), event.get("index")
    if kind in (None, "interaction.start", "interaction.created") or (out.reply.ended and "index" in event):
        out.begin()
    if kind:
        out.reply.chunked = True
    if kind in ("content.start", "step.start"):
        _read_block(event.get("content") or event.get("step") or {}, index, out)
    elif kind in ("content.delta", "step.delta"):
        _read_block(event["delta"], index, out)
    elif kind is None or "interaction" in event:
        final = kind is None or kind.startswith("interaction.complete")
        _read_interaction(event.get("interaction", event), out, final=final)


def _read_interaction(interaction: Json, out: Assembler, *, final: bool) -> None:
    choice = out.choice()
    out.model(interaction.get("model"))
    out.usage(interaction.get("usage"), _USAGE)
    if not final:
        return
    out.finish(interaction, "status", endings.INTERACTIONS)
    out.reply.ended = True
    if not choice.texts and not choice.calls:
        for index, block in enumerate(interaction.get("outputs") or interaction.get("steps") or ()):
            _read_block(block, index, out)


def _read_block(block: Json, index: Json, out: Assembler, channel: str = "text") -> None:
    kind = block.get("type") or ""
    out.cite(block, "annotations")
    if kind == "text" or (not kind and "text" in block):
        out.text(block, "text", channel)
    elif kind == "model_output":
        for content in listed(block.get("content")):
            _read_block(content, index, out)
    elif kind in ("thought", "thought_summary"):
        for content in listed(block.get("summary") or block.get("content")):
            _read_block(content, index, out, "reasoning")
    elif kind == "arguments_delta":
        out.arguments(out.call(index), block, "arguments")
        out.arguments(out.call(index), block, "partial_arguments")
    elif kind.endswith("_call"):
        _read_call(block, index, out)
    elif kind.endswith("_result") and kind != "function_result":
        out.tool_output(block.get("call_id"), block, "result")
    elif kind in ("image", "audio", "video", "document"):
        out.note(f"a block of type {kind}")
        out.media(block, "data")


def _read_call(block: Json, index: Json, out: Assembler) -> None:
    by_client = block["type"] == "function_call"
    call = out.choice().open_calls.get(index) or out.open_call(index, None, "", by_client=by_client)
    if block.get("id"):
        call.id = str(block["id"])
    if block.get("name"):
        call.name = str(block["name"])
    elif not call.name and not by_client:
        call.name = block["type"].removesuffix("_call")
    out.arguments(call, block, "arguments")


def read_prompt(body: Node, url: str) -> Prompt | None:
    steps, instruction = body.at("input"), body.at("system_instruction")
    has_own_steps = any(step.get("type") in _OWN_STEPS for step in steps.items())
    if steps.value is None or not (has_own_steps or instruction.value or url.endswith("/interactions")):
        return None
    found = prompts.system(instruction, _part)
    for step in prompts.items(steps):
        found += _step(step)
    return prompts.build(body, found, steps, instruction)


def _step(step: Node) -> list[Message]:
    kind, role, content = prompts.string(step.at("type")), prompts.string(step.at("role")), step.at("content")
    if kind.value in _STEP_ROLES:
        return prompts.messages(_STEP_ROLES[kind.value], prompts.parts(content, _part), step, kind, content)
    if role.value:
        name = "assistant" if role.value == "model" else role.value
        return prompts.messages(name, prompts.parts(content, _part), step, role, content)
    if kind.value == "thought" or str(kind.value).endswith("_call"):
        return prompts.messages("assistant", prompts.parts(step, _part), step)
    return prompts.messages("user", prompts.parts(step, _part), step)


def _part(block: Node) -> Part | None:
    kind = block.at("type")
    if kind.value == "text":
        return prompts.text(block, block.at("text"), kind)
    if kind.value == "thought":
        return prompts.reasoning(block, block.at("summary", 0, "text"), kind)
    if kind.value == "function_call":
        return prompts.tool_call(block, block.at("id"), block.at("name"), block.at("arguments"), kind)
    if kind.value == "function_result":
        return prompts.tool_result(block, block.at("call_id"), block.at("result"), _result_part, kind)
    return None


def _result_part(block: Node) -> Part | None:
    if block.has("type"):
        return _part(block)
    return prompts.as_json_text(block)
