"""The parameters of Gemini's generateContent and Interactions APIs."""

import re
from collections.abc import Iterator

from reccli.dialects.parameters import Demands, Parameters, Rule, rules, snake_case
from reccli.dialects.parameters.rules import each, fixed, harmless
from reccli.model import Json
from reccli.model.demands import DemandKind as Kind
from reccli.model.demands import OfferedTool
from reccli.wire import json_text

_COUNTS = "(min|max)(Items|Length|Properties)"  # the API writes these as strings
_RENAMED = {"ref": "$ref", "defs": "$defs", "oneOf": "anyOf"}  # the API reads `oneOf` as `anyOf`


def _as_json_schema(schema: Json) -> Json:
    """Translate Gemini's own form of a schema, which has types in capitals and marks `nullable` apart."""
    translated: dict[str, Json] = {}
    for stored_key, value in schema.items():
        key = re.sub("_([a-z])", lambda letter: letter[1].upper(), stored_key)
        key = _RENAMED.get(key, key)
        if value is not None and value != "TYPE_UNSPECIFIED":
            translated[key] = _translate_keyword(key, value)
    if "enum" in translated and translated.get("type") in ("integer", "number", "boolean"):  # all are given as text
        translated["enum"] = [json_text.parse_or_keep(str(item).lower()) for item in translated["enum"]]
    if translated.get("nullable"):
        return {"anyOf": [translated, {"type": "null"}]}
    return translated


def _translate_keyword(key: str, value: Json) -> Json:
    if key == "type" and isinstance(value, str):
        return value.lower()
    if key in ("properties", "$defs"):
        return {name: _as_json_schema(inner) for name, inner in value.items()}
    if key in ("items", "additionalProperties") and isinstance(value, dict):
        return _as_json_schema(value)
    if key == "anyOf":
        return [_as_json_schema(inner) for inner in value]
    if key == "$ref":
        return value.replace("#/defs/", "#/$defs/")
    if re.fullmatch(_COUNTS, key):
        return int(value)
    return value


def _with_any_of(schema: Json) -> Json:
    """Return a plain JSON Schema as the API reads it."""
    if isinstance(schema, list):
        return list(map(_with_any_of, schema))
    if not isinstance(schema, dict):
        return schema
    read = {key: _with_any_of(value) for key, value in schema.items()}
    if isinstance(read.get("oneOf"), list):
        read["anyOf"] = read.pop("oneOf")
    return read


def _json_schema(schema: Json) -> Demands:
    yield Kind.JSON, _with_any_of(rules.read_schema(schema))


def _in_snake_case(members: Json) -> dict[str, Json]:
    return {snake_case(key): value for key, value in members.items() if value is not None}


def _tools(groups: Json) -> Demands:
    offered: list[OfferedTool] = []
    for group in rules.listed(groups):
        offered += _offered(_in_snake_case(group))
    yield Kind.TOOLS, offered


def _offered(group: dict[str, Json]) -> Iterator[OfferedTool]:
    for declaration in map(_in_snake_case, group.pop("function_declarations", ())):
        plain = _with_any_of(declaration.get("parameters_json_schema"))
        yield OfferedTool(declaration["name"], plain or _as_json_schema(declaration.get("parameters", {})))
    for name in group:
        yield OfferedTool(name, is_built_in=True, brings_functions=name == "computer_use")


def _mime_type(mime_type: Json) -> Demands:
    if "json" in mime_type.lower():
        yield Kind.JSON, {}


def _response_schema(schema: Json) -> Demands:
    """Read a schema. A reply to one that lists strings may be a bare word, under the type `text/x.enum`."""
    if schema.get("enum") and str(schema.get("type")).lower() == "string":
        yield Kind.PATTERN, '"?(?:{})"?'.format("|".join(map(re.escape, schema["enum"])))
    else:
        yield Kind.JSON, _as_json_schema(schema)


def _response_formats(formats: Json) -> Demands:
    """Read `response_format`, which is a schema, or says for each kind of output what form it takes."""
    for form in map(_in_snake_case, rules.listed(formats)):
        text = form if form.get("type") == "text" else _in_snake_case(form.get("text", {}))
        if text:
            yield from _mime_type(text.get("mime_type", ""))
            if schema := text.get("schema") or text.get("json_schema"):
                yield from _json_schema(schema)
        elif form.get("type") in ("object", "array"):
            yield from _json_schema(formats)
        else:
            yield from fixed(form)


_SHARED: dict[str, Rule] = {
    **each(
        "model system_instruction temperature top_p top_k seed presence_penalty frequency_penalty safety_settings "
        "labels service_tier store cache_control",
        harmless,
    ),
    **each("speech_config image_config", fixed),
    **each("cached_content continuation_token", rules.earlier_turns),
    "max_output_tokens": rules.number(Kind.MAX_TOKENS_WITH_REASONING),
    "stop_sequences": rules.stop,
    "response_mime_type": _mime_type,
    "response_modalities": rules.modalities,
    "response_format": _response_formats,
}

GENERATE_CONTENT = Parameters(
    {
        **_SHARED,
        **each(
            "contents http_options should_return_http_response routing_config model_selection_config "
            "media_resolution audio_timestamp automatic_function_calling automatic_continuation model_armor_config "
            "enable_enhanced_civic_answers enable_affective_dialog thinking_config.thinking_level "
            "tool_config.retrieval_config tool_config.function_calling_config.stream_function_call_arguments",
            harmless,
        ),
        **each(
            "audio_transcription_config translation_config generation_output_config "
            "tool_config.include_server_side_tool_invocations",
            fixed,
        ),
        "candidate_count": rules.count,
        "response_logprobs": rules.logprobs,
        "logprobs": rules.alternatives,
        "response_schema": _response_schema,
        "response_json_schema": _json_schema,
        "tools": _tools,
        "tool_config.function_calling_config.mode": rules.tool_mode,
        "tool_config.function_calling_config.allowed_function_names": (
            lambda names: [(Kind.MAY_CALL, list(names))] if names else []
        ),
        "thinking_config.include_thoughts": rules.switch(Kind.REASONING_SHOWN),
        "thinking_config.thinking_budget": rules.number(Kind.REASONING_BUDGET),
    },
    {"candidate_count": 1, "tools": []},
)

INTERACTIONS = Parameters(
    {
        **_SHARED,
        **each(
            "input input_mode environment webhook_config thinking_level proactivity_config "
            "stream_function_call_arguments",
            harmless,
        ),
        **each("agent agent_config background audio_config transcription_config video_config", fixed),
        "previous_interaction_id": rules.earlier_turns,
        "stream": rules.streamed,
        "tools": rules.tools,
        "tool_choice": rules.tool_choice,
        "thinking_summaries": lambda level: [(Kind.REASONING_SHOWN, level != "none")],
    },
    {"stream": False, "tools": []},
)
