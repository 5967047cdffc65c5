"""The native API of Hugging Face's Text Generation Inference."""

from reccli.dialects.common import endings
from reccli.dialects.common.assembler import Assembler, expect
from reccli.dialects.common.builders import Logprobs
from reccli.dialects.common.error_replies import ErrorReply, name_for_status
from reccli.dialects.common.volatile import Noise
from reccli.dialects.parameters.text_generation import TEXT_GENERATION
from reccli.model import Json, Token
from reccli.wire.nodes import Node
from reccli.wire.patches import lookup

NAME = "hf-tgi"
NORMAL_ENDINGS = (None, "eos_token", "stop_sequence")
VOLATILE = {"index": Noise.EVENT_NUMBER}
ECHOED = ()
PARAMETERS = TEXT_GENERATION


_ERROR_TYPES = {400: "validation", 424: "generation", 429: "overloaded", 500: "incomplete_generation"}


def claims(event: Json) -> bool:
    if "generated_text" not in event:
        return False
    return "details" in event or "token" in event or (len(event) == 1 and isinstance(event["generated_text"], str))


def read(event: Json, out: Assembler) -> None:
    if event.get("token"):
        _read_chunk(event, out)
    else:
        _read_whole(event, out)
    details = event.get("details") or {}
    out.finish(details, "finish_reason", endings.TGI)
    out.usage(details, {"generated_tokens": "output", "input_length": "input"})
    out.reply.ended = event.get("generated_text") is not None


def _read_chunk(event: Json, out: Assembler) -> None:
    out.reply.chunked = True
    if not event["token"].get("special"):
        out.text(event["token"], "text")
    out.tokens([_token(event["token"], event.get("top_tokens"))], event["token"], "logprob")
    out.repeat(out.channel(0, "text"), event, "generated_text")


def _read_whole(event: Json, out: Assembler) -> None:
    out.begin()
    out.reply.is_whole = True
    out.text(event, "generated_text")
    details = event.get("details") or {}
    tokens = [_token(each, lookup(details, "top_tokens", n)) for n, each in enumerate(details.get("tokens") or ())]
    out.tokens(tokens, details, "tokens")
    if details.get("prefill"):
        prefill = [_token(each, ()) for each in details["prefill"]]
        out.reply.prompt_logprobs = Logprobs(prefill, out.field(details, "prefill"))


def _token(stored: Json, alternatives: Json) -> Token:
    top = tuple((expect(each["text"], str), float(each["logprob"])) for each in alternatives or ())
    logprob = stored.get("logprob")
    return Token(expect(stored["text"], str), None if logprob is None else float(logprob), top)


def read_prompt(body: Node, url: str) -> None:
    """Return None, since the prompt is plain text, which other dialects read."""


def error_reply(status: int, message: str) -> ErrorReply:
    return ErrorReply({"error": message, "error_type": name_for_status(_ERROR_TYPES, status)})
