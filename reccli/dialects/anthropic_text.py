"""Anthropic's retired Text Completions, which Bedrock recordings of Claude 2 still hold."""

from reccli.dialects import anthropic
from reccli.dialects.common import endings, prompts
from reccli.dialects.common.assembler import Assembler
from reccli.dialects.common.volatile import BEDROCK_TIMINGS, Noise
from reccli.dialects.parameters.anthropic import TEXT
from reccli.model import Json

NAME = "anthropic-text"
NORMAL_ENDINGS = ("stop_sequence",)
VOLATILE = {"id": Noise.ID, "log_id": Noise.ID, **BEDROCK_TIMINGS}
ECHOED = ()
PARAMETERS = TEXT
error_reply = anthropic.error_reply

read_prompt = prompts.read_plain

_USAGE = {"inputTokenCount": "input", "outputTokenCount": "output"}


def claims(event: Json) -> bool:
    return isinstance(event.get("completion"), str) and "stop_reason" in event


def read(event: Json, out: Assembler) -> None:
    out.text(event, "completion")
    out.finish(event, "stop_reason", endings.ANTHROPIC_TEXT)
    out.model(event.get("model"))
    out.usage(event.get("amazon-bedrock-invocationMetrics"), _USAGE)
