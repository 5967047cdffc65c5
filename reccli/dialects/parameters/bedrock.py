"""The parameters of Bedrock's Converse API, and of the models that InvokeModel relays to."""

from reccli.dialects.parameters import Demands, Parameters, rules
from reccli.dialects.parameters.rules import each, harmless
from reccli.model import Json
from reccli.model.demands import DemandKind as Kind
from reccli.model.demands import OfferedTool


def _tools(definitions: Json) -> Demands:
    offered = []
    for tool in definitions:
        if "toolSpec" in tool:
            offered.append(OfferedTool(tool["toolSpec"]["name"], tool["toolSpec"].get("inputSchema", {}).get("json")))
        elif "systemTool" in tool:
            offered.append(OfferedTool(tool["systemTool"]["name"], is_built_in=True))
    yield Kind.TOOLS, offered


def _tool_choice(choice: Json) -> Demands:
    if "tool" in choice:
        return rules.only_tool(choice["tool"]["name"])
    (mode,) = choice
    return rules.tool_mode(mode)


CONVERSE = Parameters(
    {
        **each(
            "model_id messages system temperature top_p top_k request_metadata performance_config service_tier "
            "project_identifier schema_version anthropic_beta output_config.effort "
            "guardrail_config.stream_processing_mode",
            harmless,
        ),
        **each(
            "guardrail_config.guardrail_identifier guardrail_config.guardrail_version guardrail_config.trace "
            "additional_model_response_field_paths",
            rules.fixed,
        ),
        **each("max_tokens max_new_tokens", rules.max_tokens),
        "prompt_variables": rules.prompt,
        "stop_sequences": rules.stop,
        "tool_config.tools": _tools,
        "tool_config.tool_choice": _tool_choice,
        "output_config.text_format": lambda form: rules.schema(form["structure"]["jsonSchema"]["schema"]),
        **each("thinking reasoning_config", rules.thinking),
    },
    {"toolConfig": {"tools": []}},
)

INVOKE = Parameters(
    {
        **each("prompt input_text temperature top_p top_k", harmless),
        **each("max_token_count max_gen_len max_tokens", rules.max_tokens),
        **each("stop_sequences stop", rules.stop),
        "images": rules.prompt,
    }
)
