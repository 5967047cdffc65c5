"""The parameters of Cohere's chat and generate APIs."""

from reccli.dialects.parameters import Demands, Parameters, Rule, rules
from reccli.dialects.parameters.rules import each, fixed, harmless
from reccli.model import Json
from reccli.model.demands import DemandKind as Kind
from reccli.model.demands import OfferedTool, WantedField

_JSON_TYPES = {"str": "string", "int": "integer", "float": "number", "bool": "boolean"}


def _first_version_tools(definitions: Json) -> Demands:
    """Read tools whose parameters are listed one by one, with Python's names for their types."""
    offered = []
    for tool in definitions:
        properties, required = {}, []
        for name, parameter in (tool.get("parameter_definitions") or {}).items():
            kind = _JSON_TYPES.get(parameter.get("type"))
            properties[name] = {"type": kind} if kind else {}
            if parameter.get("required"):
                required.append(name)
        offered.append(OfferedTool(tool["name"], {"properties": properties, "required": required}))
    yield Kind.TOOLS, offered


def _likelihoods(wanted: Json) -> Demands:
    if wanted.upper() != "NONE":
        yield Kind.FIELD, WantedField("token_likelihoods")


_SHARED: dict[str, Rule] = {
    **each("model temperature seed frequency_penalty presence_penalty k p safety_mode priority", harmless),
    "documents": rules.prompt,
    "stream": rules.streamed,
    "max_tokens": rules.max_tokens,
    "stop_sequences": rules.stop,
    "response_format": rules.response_format,
}

V2 = Parameters(
    {
        **_SHARED,
        **each("messages strict_tools", harmless),
        "citation_options": fixed,
        "tools": rules.tools,
        "tool_choice": rules.tool_mode,
        "logprobs": rules.logprobs,
        "thinking": rules.thinking,
    },
    {"stream": False, "tools": []},
)

V1 = Parameters(
    {
        **_SHARED,
        **each(
            "message preamble chat_history prompt prompt_truncation truncate max_input_tokens force_single_step",
            harmless,
        ),
        "accepts": harmless,  # the SDK sends it as a header
        **each("connectors tool_results raw_prompting", rules.prompt),
        **each("search_queries_only citation_quality preset", fixed),
        "conversation_id": rules.earlier_turns,
        "tools": _first_version_tools,
        "num_generations": rules.count,
        "end_sequences": rules.stop,
        "return_likelihoods": _likelihoods,
    },
    {"stream": False, "num_generations": 1, "tools": []},
)
