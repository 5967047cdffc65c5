"""The parameters of Ollama's chat and generate APIs."""

from reccli.dialects.parameters import Demands, Parameters, rules, self_hosted
from reccli.dialects.parameters.rules import each, harmless
from reccli.model import Json
from reccli.model.demands import DemandKind as Kind

LOADING = each(
    "keep_alive numa num_ctx num_batch num_gpu main_gpu low_vram f16_kv logits_all vocab_only use_mmap use_mlock "
    "embedding_only num_thread num_keep",
    harmless,
)


def _format(value: Json) -> Demands:
    if value == "json":
        yield Kind.JSON, {}
    elif value:
        yield from rules.schema(value)


def _think(level: Json) -> Demands:
    if level:
        yield Kind.REASONING_SHOWN, True
    else:
        yield Kind.REASONING_BUDGET, 0


CHAT_AND_GENERATE = Parameters(
    {
        **self_hosted.SAMPLERS,
        **LOADING,
        **each("model messages prompt system penalize_newline steps", harmless),
        **each("suffix template context raw images", rules.prompt),
        **each("width height", rules.fixed),
        "stream": rules.streamed,
        "num_predict": rules.max_tokens,
        "stop": rules.stop,
        "format": _format,
        "tools": rules.tools,
        "think": _think,
        "logprobs": rules.logprobs,
        "top_logprobs": rules.alternatives,
    },
    {"stream": True, "tools": []},
)
