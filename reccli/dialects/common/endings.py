"""How each API spells the ways in which a reply can end, and which other fields must agree with that ending."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from reccli.dialects.common.streamed_text import Field
from reccli.model import Json
from reccli.wire.patches import lookup

# Given the field that holds an ending, the new reason and the reply's events, this changes those objects in place.
Writer = Callable[[Field, str, Sequence[Json]], None]

COMMON = ("stop", "length", "content_filter", "tool_calls")


def _write_plain(field: Field, ending: str, events: Sequence[Json]) -> None:
    field.holder[field.key] = ending


class Endings(NamedTuple):
    """An API's word for each of the `COMMON` endings, or None if it has no such ending."""

    stop: str
    length: str
    content_filter: str | None = None
    tool_calls: str | None = None
    others: Sequence[str] = ()
    write: Writer = _write_plain

    @property
    def words(self) -> list[str]:
        common = filter(None, (self.stop, self.length, self.content_filter, self.tool_calls))
        return list(dict.fromkeys([*common, *self.others]))

    def spell(self, wanted: str) -> str | None:
        """Return this API's word for an ending that is given in any API's words, or None if it has none."""
        for word in self.words:
            if word.lower() == wanted.lower():
                return word
        for other in _WELL_KNOWN:
            for name in COMMON:
                if wanted.lower() == (getattr(other, name) or "").lower():
                    own: str | None = getattr(self, name)
                    return own
        return self.length if wanted == "incomplete" else None


def _clear(holder: Json, *keys: str) -> None:
    for key in keys:
        if key in holder:
            holder[key] = None


def _write_openai(field: Field, ending: str, events: Sequence[Json]) -> None:
    choice = field.holder
    if field.value == ending:
        return
    choice[field.key] = ending
    _clear(choice, "stop_reason", "matched_stop")  # the stop string that vLLM or SGLang met
    if native := choice.get("native_finish_reason"):  # OpenRouter passes on the provider's own word
        provider = next((endings for endings in _WELL_KNOWN if native in endings.words), OPENAI)
        choice["native_finish_reason"] = provider.spell(ending) or ending


def _write_anthropic(field: Field, ending: str, events: Sequence[Json]) -> None:
    if field.value != ending:
        field.holder[field.key] = ending
        _clear(field.holder, "stop_sequence", "stop_details", "stop")


def _write_gemini(field: Field, ending: str, events: Sequence[Json]) -> None:
    stored: str | int = ending
    if isinstance(field.value, int) and ending in _GEMINI_NUMBERS:
        stored = _GEMINI_NUMBERS.index(ending) + 1
    if field.value != stored:
        field.holder[field.key] = stored
        field.holder.pop("finishMessage", None)
        _clear(field.holder, "finish_message")


def _write_llama_cpp(field: Field, ending: str, events: Sequence[Json]) -> None:
    event = field.holder
    flags = [flag for flag in ("stopped_eos", "stopped_word", "stopped_limit") if flag in event]  # of older builds
    for flag in flags:
        event[flag] = flag == f"stopped_{ending}"
    if field.key in event or not flags:
        event[field.key] = ending
    if ending != "word" and "stopping_word" in event:
        event["stopping_word"] = ""


def _write_responses(field: Field, ending: str, events: Sequence[Json]) -> None:
    response, event = field.holder, events[field.event]
    status = "completed" if ending == "completed" else "incomplete"
    response["status"] = status
    if status == "completed":
        _clear(response, "incomplete_details")
    else:
        response["incomplete_details"] = {"reason": ending}
        _clear(response, "completed_at")
    if event.get("type") == f"response.{field.value}":
        event["type"] = f"response.{status}"
    # Only the item that was being written is cut off.
    for item in [*(response.get("output") or ())[-1:], *_last_streamed_item(events[: field.event])]:
        if item.get("status") in ("completed", "incomplete"):
            item["status"] = status


def _last_streamed_item(events: Sequence[Json]) -> list[Json]:
    for event in reversed(events):
        if lookup(event, "type") == "response.created":
            break
        if lookup(event, "type") == "response.output_item.done":
            return [event["item"]]
    return []


_GEMINI_NUMBERS = ("STOP", "MAX_TOKENS", "SAFETY", "RECITATION", "OTHER")  # as gRPC counts them, from 1
_GEMINI_OTHERS = (
    *("RECITATION", "LANGUAGE", "OTHER", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "MALFORMED_FUNCTION_CALL"),
    *("MALFORMED_RESPONSE", "UNEXPECTED_TOOL_CALL", "TOO_MANY_TOOL_CALLS", "MISSING_THOUGHT_SIGNATURE", "NO_IMAGE"),
    *("IMAGE_SAFETY", "IMAGE_PROHIBITED_CONTENT", "IMAGE_RECITATION", "IMAGE_OTHER"),
)
_ANTHROPIC_OTHERS = ("stop_sequence", "pause_turn", "model_context_window_exceeded")
_CONVERSE_OTHERS = (
    *("stop_sequence", "guardrail_intervened", "model_context_window_exceeded"),
    *("malformed_model_output", "malformed_tool_use"),
)
_COHERE_OTHERS = ("STOP_SEQUENCE", "ERROR", "TIMEOUT")

OPENAI = Endings("stop", "length", "content_filter", "tool_calls", ("function_call",), _write_openai)
RESPONSES = Endings("completed", "max_output_tokens", "content_filter", "completed", (), _write_responses)
ANTHROPIC = Endings("end_turn", "max_tokens", "refusal", "tool_use", _ANTHROPIC_OTHERS, _write_anthropic)
ANTHROPIC_TEXT = Endings("stop_sequence", "max_tokens", write=_write_anthropic)
GEMINI = Endings("STOP", "MAX_TOKENS", "SAFETY", "STOP", _GEMINI_OTHERS, _write_gemini)
INTERACTIONS = Endings("completed", "incomplete", None, "requires_action", ("failed", "cancelled"))
OLLAMA = Endings("stop", "length", None, "stop", ("load", "unload"))
LLAMA_CPP = Endings("eos", "limit", others=("word",), write=_write_llama_cpp)
CONVERSE = Endings("end_turn", "max_tokens", "content_filtered", "tool_use", _CONVERSE_OTHERS)
TITAN = Endings("FINISH", "LENGTH", "CONTENT_FILTERED", others=("STOP_CRITERIA_MET",))
STOP_OR_LENGTH = Endings("stop", "length")
COHERE_V1 = Endings("COMPLETE", "MAX_TOKENS", "ERROR_TOXIC", "COMPLETE", (*_COHERE_OTHERS, "ERROR_LIMIT"))
COHERE_V2 = Endings("COMPLETE", "MAX_TOKENS", None, "TOOL_CALL", _COHERE_OTHERS)
DASHSCOPE = Endings("stop", "length", None, "tool_calls")
TGI = Endings("eos_token", "length", others=("stop_sequence",))
WATSONX = Endings("eos_token", "max_tokens", others=("stop_sequence", "token_limit", "time_limit", "cancelled"))

_WELL_KNOWN = (OPENAI, ANTHROPIC, GEMINI, RESPONSES, CONVERSE)
