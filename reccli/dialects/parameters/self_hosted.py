"""The parameters of llama.cpp's server, and those that vLLM adds to OpenAI's."""

from reccli.dialects.parameters import Demands, Parameters, Rule, rules
from reccli.dialects.parameters.rules import each, fixed, harmless
from reccli.model import Json
from reccli.model.demands import DemandKind as Kind

SAMPLERS = each(
    "temperature top_p top_k min_p typical_p tfs_z seed presence_penalty frequency_penalty repetition_penalty "
    "repeat_penalty repeat_last_n mirostat mirostat_tau mirostat_eta",
    harmless,
)


def _template_arguments(arguments: Json) -> Demands:
    others = dict(arguments)
    if others.pop("enable_thinking", True) is False:
        yield Kind.REASONING_BUDGET, 0
    yield from rules.prompt(others)


LLAMA_CPP_EXTRAS: dict[str, Rule] = {
    **SAMPLERS,
    **each(
        "dynatemp_range dynatemp_exponent top_n_sigma xtc_probability xtc_threshold dry_multiplier dry_base "
        "dry_allowed_length dry_penalty_last_n dry_sequence_breakers min_keep samplers logit_bias penalize_nl "
        "n_keep n_discard n_cache_reuse cache_prompt id_slot t_max_predict_ms timings_per_token return_progress "
        "sse_ping_interval",
        harmless,
    ),
    **each(
        "grammar grammar_lazy grammar_triggers preserved_tokens ignore_eos n_indent post_sampling_probs "
        "response_fields lora reasoning_format parse_tool_calls thinking_forced_open",
        fixed,
    ),
    **each("input_prefix input_suffix input_extra image_data", rules.prompt),
    "n_predict": rules.max_tokens,
    "n_cmpl": rules.count,
    "n_probs": rules.alternatives,
    "json_schema": rules.schema,
    "return_tokens": rules.wants_field("tokens"),
    "chat_template_kwargs": _template_arguments,
}

VLLM_EXTRAS: dict[str, Rule] = {
    **each(
        "use_beam_search length_penalty watermarking priority request_id session_id cache_salt kv_transfer_params "
        "ec_transfer_params stream_interval guided_decoding_backend guided_whitespace_pattern return_mm_kwargs "
        "return_token_offsets routed_experts_prompt_start stream_options.continuous_usage_stats",
        harmless,
    ),
    **each(
        "stop_token_ids include_stop_str_in_output allowed_token_ids logprob_token_ids return_tokens_as_token_ids "
        "logits_processors repetition_detection vllm_xargs guided_grammar structural_tag "
        "structured_outputs.grammar structured_outputs.structural_tag",
        fixed,
    ),
    **each("skip_special_tokens spaces_between_special_tokens add_generation_prompt", rules.fixed_if_off),
    **each(
        "documents chat_template continue_final_message add_special_tokens truncate_prompt_tokens truncation_side "
        "media_io_kwargs mm_processor_kwargs prompt_embeds",
        rules.prompt,
    ),
    **each("guided_json structured_outputs.json", rules.schema),
    **each("guided_regex structured_outputs.regex", rules.pattern),
    **each("guided_choice structured_outputs.choice", rules.one_of),
    "structured_outputs.json_object": rules.when_on(Kind.JSON, {}),
    "min_tokens": rules.number(Kind.MIN_TOKENS),
    "bad_words": rules.stop,
    "prompt_logprobs": lambda _: [(Kind.PROMPT_LOGPROBS, True)],
    "thinking_token_budget": rules.number(Kind.REASONING_BUDGET),
    "include_reasoning": rules.when_off(Kind.REASONING_SHOWN, False),
    "return_token_ids": rules.wants_field("token_ids"),
    "return_prompt_text": rules.wants_field("prompt_text"),
}

LLAMA_CPP = Parameters(
    {
        **LLAMA_CPP_EXTRAS,
        **each("model prompt", harmless),
        "max_tokens": rules.max_tokens,
        "n": rules.count,
        "stop": rules.stop,
        "stream": rules.streamed,
    },
    {"stream": False, "n_cmpl": 1},
)
