"""The parameters of Anthropic's Messages API, and of the text API before it."""

from reccli.dialects.parameters import Demands, Parameters, Rule, rules
from reccli.dialects.parameters.rules import each, harmless
from reccli.model import Json
from reccli.model.demands import DemandKind as Kind


def _tool_choice(choice: Json) -> Demands:
    if choice["type"] == "tool":
        yield from rules.only_tool(choice["name"])
    yield from rules.tool_mode(choice["type"])
    if choice.get("disable_parallel_tool_use"):
        yield Kind.MAX_CALLS, 1


_SHARED: dict[str, Rule] = {
    **each("model temperature top_p top_k metadata betas anthropic_version anthropic_beta", harmless),
    "stop_sequences": rules.stop,
    "stream": rules.streamed,
}

MESSAGES = Parameters(
    {
        **_SHARED,
        **each(
            "system cache_control container context_management inference_geo service_tier speed "
            "user_profile_id workspace_id billing_policy fallbacks fallback_credit_token server_timeout_minutes "
            "output_config.effort output_config.task_budget",
            harmless,
        ),
        **each("diagnostics compaction resumption", rules.fixed),
        **each("output_config.format output_format", rules.response_format),
        "messages": rules.tools_in_turns,
        "thread": rules.earlier_turns,
        "mcp_servers": rules.prompt,
        "max_tokens": rules.max_tokens,
        "tools": rules.tools,
        "tool_choice": _tool_choice,
        "thinking": rules.thinking,
    },
    {"stream": False, "tools": []},
)

TEXT = Parameters({**_SHARED, "prompt": harmless, "max_tokens_to_sample": rules.max_tokens}, {"stream": False})
