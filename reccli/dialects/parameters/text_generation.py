"""The parameters of APIs that follow Hugging Face's `generate`: TGI, watsonx and LLM Engine."""

from reccli.dialects.parameters import Demands, Parameters, rules, self_hosted
from reccli.dialects.parameters.rules import each, harmless
from reccli.model import Json
from reccli.model.demands import DemandKind as Kind


def _grammar(grammar: Json) -> Demands:
    if grammar["type"] == "regex":
        return rules.pattern(grammar["value"])
    return rules.schema(grammar["value"])


TEXT_GENERATION = Parameters(
    {
        **self_hosted.SAMPLERS,
        **self_hosted.VLLM_EXTRAS,
        **each(
            "model model_id project_id space_id prompt input inputs do_sample decoding_method random_seed watermark "
            "timeout time_limit",
            harmless,
        ),
        **each("details best_of return_full_text return_options adapter_id version", rules.fixed),
        **each("stop stop_sequences", rules.stop),
        "stream": rules.streamed,
        "max_new_tokens": rules.max_tokens,
        "min_new_tokens": rules.number(Kind.MIN_TOKENS),
        "grammar": _grammar,
        "return_token_log_probs": rules.logprobs,
        "top_n_tokens": rules.alternatives,
        "decoder_input_details": rules.wants_field("prefill"),
    }
)
