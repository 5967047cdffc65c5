"""llama.cpp's own /completion, and the timings that it adds to its OpenAI-style replies too."""

from reccli.dialects.common import endings, logprobs, prompts
from reccli.dialects.common.assembler import Assembler
from reccli.dialects.common.error_replies import ErrorReply, name_for_status
from reccli.dialects.common.volatile import LLAMA_CPP_TIMINGS, Noise
from reccli.dialects.parameters.self_hosted import LLAMA_CPP
from reccli.model import Json, Timings

NAME = "llamacpp-native"
NORMAL_ENDINGS = ("eos", "word")
VOLATILE = {**LLAMA_CPP_TIMINGS, "id_slot": Noise.HANDLE}

_SETTINGS = ("temperature", "seed", "top_k", "top_p", "min_p", "n_predict", "n_probs", "stop", "stream", "grammar")
ECHOED = ("prompt", *(f"generation_settings.{name}" for name in _SETTINGS))
PARAMETERS = LLAMA_CPP

read_prompt = prompts.read_plain

_USAGE = {"tokens_evaluated": "input", "tokens_predicted": "output"}
_OLD_STOP_FLAGS = {"stopped_eos": "eos", "stopped_word": "word", "stopped_limit": "limit"}


_ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    500: "server_error",
    501: "not_supported_error",
    503: "unavailable_error",
}


def claims(event: Json) -> bool:
    return isinstance(event.get("content"), str) and isinstance(event.get("stop"), bool)


def read(event: Json, out: Assembler) -> None:
    index = event.get("index") or 0
    if out.reply.ended and index in out.reply.choices:
        out.begin()
    choice = out.choice(index)
    out.model(event.get("model"))
    out.text(event, "content", choice=index)
    # Older builds list every token again in the last event.
    repeated = bool(event.get("stop") and choice.logprobs and not event.get("content"))
    tokens = logprobs.from_entries(event.get("completion_probabilities"))
    out.tokens(tokens, event, "completion_probabilities", choice=index, repeated=repeated)
    out.usage(event, _USAGE)
    read_timings(event, out)
    if event.get("stop"):
        out.finish(event, "stop_type", endings.LLAMA_CPP, index, reason=_stop_reason(event))
        out.reply.ended = len(out.reply.choices) == 1 or out.reply.complete
    else:
        out.reply.chunked = True


def _stop_reason(event: Json) -> Json:
    for flag, reason in _OLD_STOP_FLAGS.items():
        if event.get(flag) and not event.get("stop_type"):
            return reason
    return event.get("stop_type")


def read_timings(event: Json, out: Assembler) -> None:
    timings, progress = event.get("timings") or {}, event.get("prompt_progress") or {}
    if not timings and not progress:
        return
    before = out.reply.timings or Timings()
    cached, processed = before.cached_tokens, before.prompt_progress
    if (count := timings.get("cache_n", progress.get("cache"))) is not None:
        cached = int(count)
    if progress:
        processed = int(progress["processed"]), int(progress["total"])
    out.reply.timings = Timings(
        float(timings.get("prompt_per_second") or 0) or before.prompt_per_second,
        float(timings.get("predicted_per_second") or 0) or before.output_per_second,
        cached,
        processed,
    )


def error_reply(status: int, message: str) -> ErrorReply:
    error = {"code": status, "message": message, "type": name_for_status(_ERROR_TYPES, status)}
    return ErrorReply({"error": error})
