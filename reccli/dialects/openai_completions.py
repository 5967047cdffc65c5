"""OpenAI's legacy completions. They differ from chat only in where a choice keeps its text."""

from reccli.dialects import openai_chat
from reccli.dialects.common import prompts
from reccli.dialects.parameters.openai import COMPLETIONS
from reccli.model import Json
from reccli.wire.patches import lookup

NAME = "openai-completions"
NORMAL_ENDINGS = ("stop", "eos", "eos_token", "stop_sequence")  # the last three are from Together and TGI
VOLATILE = openai_chat.VOLATILE
ECHOED = openai_chat.ECHOED
PARAMETERS = COMPLETIONS
error_reply = openai_chat.error_reply

read = openai_chat.read
read_prompt = prompts.read_plain

_BARE_KEYS = {"id", "model", "choices", "usage", "amazon-bedrock-invocationMetrics"}
_CHOICE_KEYS = {"index", "finish_reason", "stop_reason"}


def claims(event: Json) -> bool:
    if event.get("object") == "text_completion":
        return "choices" in event
    # Plenty of JSON has `choices` with a `text`: quizzes, for one.
    is_envelope = "created" in event or {"id", "model"} <= event.keys() or event.keys() <= _BARE_KEYS
    choice = lookup(event, "choices", 0)
    return is_envelope and isinstance(lookup(choice, "text"), str) and not _CHOICE_KEYS.isdisjoint(choice)
