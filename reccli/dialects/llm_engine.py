"""Scale LLM Engine's v1 completions. They have no finish reason, and name their model only in the URL."""

from reccli.dialects.common import logprobs, prompts
from reccli.dialects.common.assembler import Assembler
from reccli.dialects.common.error_replies import ErrorReply
from reccli.dialects.common.volatile import Noise
from reccli.dialects.parameters.text_generation import TEXT_GENERATION
from reccli.model import Json
from reccli.wire.patches import lookup

NAME = "llm-engine"
NORMAL_ENDINGS = (None,)
VOLATILE = {"request_id": Noise.ID, "error.content.timestamp": Noise.TIME}
ECHOED = ()
PARAMETERS = TEXT_GENERATION

read_prompt = prompts.read_plain

_USAGE = {"num_prompt_tokens": "input", "num_completion_tokens": "output"}


def claims(event: Json) -> bool:
    is_batch_result = "text" in event and "num_completion_tokens" in event
    return is_batch_result or ("request_id" in event and _is_output(event.get("output")))


def _is_output(output: Json) -> bool:
    return isinstance(lookup(output, "text"), str) and ("num_completion_tokens" in output or "finished" in output)


def read(event: Json, out: Assembler) -> None:
    if "request_id" in event:
        output = event.get("output")
    else:
        output = event
    if not output:
        return
    if out.reply.ended:
        out.begin()
    out.text(output, "text")
    out.tokens(logprobs.from_entries(output.get("tokens")), output, "tokens")
    if output.get("token"):
        out.tokens(logprobs.from_entries([output["token"]]), output, "token")
    out.usage(output, _USAGE)
    out.reply.chunked = "finished" in output
    out.reply.ended = bool(output.get("finished", True))


def error_reply(status: int, message: str) -> ErrorReply:
    return ErrorReply({"detail": message})
