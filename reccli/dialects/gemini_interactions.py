"""Gemini Interactions, with content blocks under `outputs` or, in later revisions, under `steps`."""

from reccli.dialects.assembler import Assembler
from reccli.dialects.noise import Noise
from reccli.model import Json

NAME = "gemini-interactions"

VOLATILE = {
    **dict.fromkeys(("id", "interaction.id", "interaction_id", "event_id"), Noise.MINOR_ID),
    **dict.fromkeys(("created", "updated", "interaction.created", "interaction.updated"), Noise.MINOR_TIME),
}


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
    draft = out.draft()
    out.model(interaction.get("model"))
    out.usage(interaction.get("usage"), "total_input_tokens", "total_output_tokens")
    if not final:
        return
    out.finish(interaction.get("status"))
    out.reply.ended = True
    if not draft.texts and not draft.calls:
        for index, block in enumerate(interaction.get("outputs") or interaction.get("steps") or ()):
            _read_block(block, index, out)


def _read_block(block: Json, index: Json, out: Assembler, channel: str = "text") -> None:
    kind = block.get("type") or ("text" if "text" in block else "")
    if kind == "text":
        out.text(block, "text", channel)
    elif kind in ("model_output", "thought", "thought_summary"):
        inner = block.get("summary") or block.get("content") or ()
        for content in [inner] if isinstance(inner, dict) else inner:
            _read_block(content, index, out, "text" if kind == "model_output" else "reasoning")
    elif kind == "arguments_delta":
        out.arguments(out.call(index), block, "arguments" if "arguments" in block else "partial_arguments")
    elif kind.endswith("_call"):
        by_client = kind == "function_call"
        call = out.draft().open_calls.get(index) or out.open_call(index, None, "", by_client=by_client)
        call.id = str(block["id"]) if block.get("id") else call.id
        call.name = str(block.get("name") or call.name or ("" if by_client else kind.removesuffix("_call")))
        out.arguments(call, block, "arguments")
    elif kind in ("image", "audio", "video", "document"):
        out.note(f"a block of type {kind}")
        out.media(block.get("data"))
