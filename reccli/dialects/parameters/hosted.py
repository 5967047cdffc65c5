"""The parameters that Mistral, Groq and OpenRouter add to OpenAI's chat API, and those of DashScope."""

from reccli.dialects.parameters import Parameters, Rule, rules
from reccli.dialects.parameters.rules import each, fixed, harmless
from reccli.model.demands import DemandKind as Kind

MISTRAL_EXTRAS: dict[str, Rule] = {
    "random_seed": harmless,
    **each("safe_prompt prompt_mode", rules.prompt),  # each adds a system prompt
    **each("guardrails top_prompt_logprobs", fixed),
}

GROQ_EXTRAS: dict[str, Rule] = {
    "disable_tool_validation": harmless,
    **each("compound_custom search_settings include_domains exclude_domains", rules.prompt),
    "citation_options": fixed,
}

OPENROUTER_EXTRAS: dict[str, Rule] = {
    **each("provider models route top_a trace cache_control reasoning.summary", harmless),
    **each("plugins transforms preset deferred_tools", rules.prompt),
    **each("debug image_config stop_server_tools_when", fixed),
    "usage.include": rules.when_on(Kind.USAGE),
    "reasoning.max_tokens": rules.number(Kind.REASONING_BUDGET),
    "reasoning.enabled": rules.when_off(Kind.REASONING_BUDGET, 0),
    "reasoning.exclude": rules.when_on(Kind.REASONING_SHOWN, False),
}

DASHSCOPE = Parameters(
    {
        **each("model input temperature top_p top_k seed repetition_penalty presence_penalty", harmless),
        **each("result_format incremental_output enable_thinking vl_high_resolution_images", fixed),
        **each("enable_search search_options", rules.prompt),
        "stream": rules.streamed,
        "max_tokens": rules.max_tokens,
        "stop": rules.stop,
        "n": rules.count,
        "logprobs": rules.logprobs,
        "top_logprobs": rules.alternatives,
        "response_format": rules.response_format,
        "tools": rules.tools,
        "tool_choice": rules.tool_choice,
        "parallel_tool_calls": rules.when_off(Kind.MAX_CALLS, 1),
        "thinking_budget": rules.number(Kind.REASONING_BUDGET),
    },
    {"n": 1, "tools": []},
)
