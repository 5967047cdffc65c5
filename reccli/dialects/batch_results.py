"""The output of a batch as the body of a download. Each line wraps a whole response in some other dialect."""

from types import ModuleType

from reccli.dialects import anthropic, openai_chat, openai_completions, openai_responses
from reccli.dialects.common import failures
from reccli.dialects.common.assembler import Assembler
from reccli.dialects.common.volatile import Noise, under
from reccli.dialects.parameters import Parameters
from reccli.model import Json
from reccli.wire.nodes import Node
from reccli.wire.patches import lookup

NAME = "batch-results"
NORMAL_ENDINGS = (*openai_chat.NORMAL_ENDINGS, *openai_responses.NORMAL_ENDINGS, *anthropic.NORMAL_ENDINGS)
VOLATILE = {
    "id": Noise.ID,
    "response.request_id": Noise.ID,
    **under(["response.body."], openai_chat.VOLATILE | openai_responses.VOLATILE),
    **under(["result.message."], anthropic.VOLATILE),
}
ECHOED = ()
PARAMETERS = Parameters()
error_reply = openai_chat.error_reply

_WRAPPED = {
    ("response", "body"): (openai_chat, openai_completions, openai_responses),
    ("result", "message"): (anthropic,),
}


def _unwrap(event: Json) -> tuple[ModuleType, Json] | None:
    for place, dialects in _WRAPPED.items():
        body = lookup(event, *place)
        for dialect in dialects:
            if isinstance(body, dict) and dialect.claims(body):
                return dialect, body
    return None


def claims(event: Json) -> bool:
    return "custom_id" in event and _unwrap(event) is not None


def read(event: Json, out: Assembler) -> None:
    out.begin()
    wrapped = _unwrap(event)
    if wrapped is None:
        out.reply.error = failures.describe(lookup(event, "response", "body") or event.get("result") or event)
        return
    dialect, body = wrapped
    dialect.read(body, out)
    out.note(f"the batch result for {event['custom_id']}", next(iter(out.reply.choices), 0))


def read_prompt(body: Node, url: str) -> None:
    """Return None, since a download has no prompt."""
