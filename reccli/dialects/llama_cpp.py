"""llama.cpp's own /completion, and the timings that it adds to its OpenAI-style replies too."""

from reccli.dialects import logprobs
from reccli.dialects.assembler import Assembler
from reccli.dialects.noise import LLAMA_CPP_TIMINGS
from reccli.model import Json, Timings

NAME = "llamacpp-native"
VOLATILE = LLAMA_CPP_TIMINGS

_OLD_STOP_FLAGS = {"stopped_eos": "eos", "stopped_word": "word", "stopped_limit": "limit"}


def claims(event: Json) -> bool:
    return isinstance(event.get("content"), str) and isinstance(event.get("stop"), bool)


def read(event: Json, out: Assembler) -> None:
    index = event.get("index") or 0
    if out.reply.ended and index in out.reply.choices:
        out.begin()
    draft = out.draft(index)
    out.model(event.get("model"))
    out.text(event, "content", choice=index)
    # Older builds list every token again in the last event.
    repeated = bool(event.get("stop") and draft.logprobs and not event.get("content"))
    tokens = logprobs.from_entries(event.get("completion_probabilities"))
    out.tokens(tokens, event, "completion_probabilities", choice=index, repeated=repeated)
    out.usage(event, "tokens_evaluated", "tokens_predicted")
    read_timings(event, out)
    if event.get("stop"):
        flagged = next((reason for flag, reason in _OLD_STOP_FLAGS.items() if event.get(flag)), None)
        out.finish(event.get("stop_type") or flagged, index)
        out.reply.ended = len(out.reply.choices) == 1 or out.reply.complete
    else:
        out.reply.chunked = True


def read_timings(event: Json, out: Assembler) -> None:
    timings, progress = event.get("timings") or {}, event.get("prompt_progress") or {}
    if not timings and not progress:
        return
    before = out.reply.timings or Timings()
    cached = timings.get("cache_n", progress.get("cache"))
    out.reply.timings = Timings(
        float(timings.get("prompt_per_second") or 0) or before.prompt_per_second,
        float(timings.get("predicted_per_second") or 0) or before.output_per_second,
        before.cached_tokens if cached is None else int(cached),
        (int(progress["processed"]), int(progress["total"])) if progress else before.prompt_progress,
    )
