"""IBM watsonx.ai's text generation."""

from reccli.dialects.common import endings, prompts
from reccli.dialects.common.assembler import Assembler
from reccli.dialects.common.error_replies import ErrorReply, reason_phrase
from reccli.dialects.common.volatile import Noise
from reccli.dialects.parameters.text_generation import TEXT_GENERATION
from reccli.model import Json, Prompt
from reccli.wire.nodes import Node
from reccli.wire.patches import lookup

NAME = "watsonx"
NORMAL_ENDINGS = ("eos_token", "stop_sequence")
VOLATILE = {"created_at": Noise.TIME}
ECHOED = ()
PARAMETERS = TEXT_GENERATION


def claims(event: Json) -> bool:
    return "model_id" in event and isinstance(lookup(event, "results", 0, "generated_text"), str)


def read(event: Json, out: Assembler) -> None:
    out.model(event.get("model_id"))
    for result in event.get("results") or ():
        out.text(result, "generated_text")
        out.usage(result, {"generated_token_count": "output"})
        if result.get("input_token_count"):  # later chunks say 0
            out.usage(result, {"input_token_count": "input"})
        if result.get("stop_reason") == "not_finished":
            out.reply.chunked = True
        else:
            out.finish(result, "stop_reason", endings.WATSONX)


def read_prompt(body: Node, url: str) -> Prompt | None:
    text = body.at("input")
    if not body.has("model_id") or not isinstance(text.value, str):
        return None
    return prompts.build(body, prompts.messages("user", prompts.parts(text, prompts.no_part), text), text)


def error_reply(status: int, message: str) -> ErrorReply:
    error = {"code": reason_phrase(status).lower().replace(" ", "_"), "message": message}
    return ErrorReply({"errors": [error], "status_code": status})
