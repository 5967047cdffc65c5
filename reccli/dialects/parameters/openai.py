"""The parameters of OpenAI's chat, completions and Responses APIs. Many other servers speak them too."""

from reccli.dialects.parameters import Demands, Parameters, Rule, hosted, rules, self_hosted
from reccli.dialects.parameters.rules import each, fixed, harmless
from reccli.model import Json
from reccli.model.demands import DemandKind as Kind
from reccli.model.demands import WantedField


def _reasoning_summary(level: Json) -> Demands:
    yield Kind.REASONING_SHOWN, level != "none"


def _include(names: Json) -> Demands:
    for name in names:
        item_type, *_, key = name.split(".")
        if key == "logprobs":
            yield Kind.LOGPROBS, None
        elif key != "image_url":  # which is about the request's own items
            yield Kind.FIELD, WantedField(key, item_type)


_SHARED: dict[str, Rule] = {
    **self_hosted.LLAMA_CPP_EXTRAS,
    **self_hosted.VLLM_EXTRAS,
    **each(
        "model user metadata store service_tier safety_identifier prompt_cache_key prompt_cache_options "
        "prompt_cache_retention stream_options.include_obfuscation extra_headers extra_query timeout",
        harmless,
    ),
    "stream": rules.streamed,
    "stream_options.include_usage": rules.when_on(Kind.USAGE),
    "moderation": fixed,
}
_CHOICES: dict[str, Rule] = {
    "max_tokens": rules.max_tokens,
    "stop": rules.stop,
    "n": rules.count,
    "logprobs": rules.logprobs,
    "echo": fixed,
    "response_format": rules.response_format,
}
_TOOLS_AND_REASONING: dict[str, Rule] = {
    "tools": rules.tools,
    "tool_choice": rules.tool_choice,
    "parallel_tool_calls": rules.when_off(Kind.MAX_CALLS, 1),
    "top_logprobs": rules.alternatives,
    "reasoning.effort": rules.reasoning_effort,
}

CHAT = Parameters(
    {
        **_SHARED,
        **hosted.MISTRAL_EXTRAS,
        **hosted.GROQ_EXTRAS,
        **hosted.OPENROUTER_EXTRAS,
        **_CHOICES,
        **_TOOLS_AND_REASONING,
        **each("messages prediction verbosity", harmless),
        "max_completion_tokens": rules.max_tokens,
        "functions": rules.tools,
        "function_call": rules.tool_choice,
        "reasoning_effort": rules.reasoning_effort,
        "thinking": rules.thinking,
        "modalities": rules.modalities,
        "audio": fixed,
        "web_search_options": lambda options: [(Kind.PROMPT, options)],  # even an empty object turns searching on
    },
    {"stream": False, "n": 1, "tools": []},
)

COMPLETIONS = Parameters(
    {**_SHARED, **_CHOICES, **each("prompt best_of", harmless), "suffix": rules.prompt},
    {"stream": False, "n": 1},
)

RESPONSES = Parameters(
    {
        **_SHARED,
        **_TOOLS_AND_REASONING,
        **each(
            "instructions truncation context_management access_programs background_options storage_routing "
            "text.verbosity reasoning.context reasoning.mode reasoning.experimental",
            harmless,
        ),
        **each("previous_response_id conversation", rules.earlier_turns),
        **each("reasoning.summary reasoning.generate_summary", _reasoning_summary),
        **each("background image", fixed),
        "input": rules.tools_in_turns,
        "prompt": rules.prompt,
        "max_output_tokens": rules.max_tokens,
        "max_tool_calls": rules.number(Kind.MAX_PROVIDER_CALLS),
        "text.format": rules.response_format,
        "include": _include,
    },
    {"stream": False, "tools": []},
)
