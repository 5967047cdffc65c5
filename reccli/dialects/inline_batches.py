"""A batch whose answers are inside one JSON body, as Gemini and xAI return them."""

from collections.abc import Iterator
from types import ModuleType

from reccli.dialects import gemini, openai_chat
from reccli.dialects.common import failures
from reccli.dialects.common.assembler import Assembler
from reccli.dialects.common.volatile import Noise, under
from reccli.dialects.parameters import Parameters
from reccli.model import Json
from reccli.wire.nodes import Node

NAME = "inline-batch"
NORMAL_ENDINGS = ("STOP", "stop")
VOLATILE = {
    "name": Noise.HANDLE,
    **under(["results.*.batch_result.response.chat_get_completion."], openai_chat.VOLATILE),
    **under(["response.inlinedResponses.inlinedResponses.*.response."], gemini.VOLATILE),
}
ECHOED = ()
PARAMETERS = Parameters()
error_reply = gemini.error_reply


def _answers(event: Json) -> Iterator[tuple[ModuleType, Json, Json]]:
    """Yield the dialect, the entry and the answer of each result in a batch. A failed entry has no answer."""
    for entry in Node(event).at("response", "inlinedResponses", "inlinedResponses").items():
        yield gemini, entry.value, entry.get("response")
    for entry in Node(event).at("results").items():
        if entry.has("batch_result"):
            yield openai_chat, entry.get("batch_result"), entry.get("batch_result", "response", "chat_get_completion")


def claims(event: Json) -> bool:
    return any(isinstance(answer, dict) and dialect.claims(answer) for dialect, _, answer in _answers(event))


def read(event: Json, out: Assembler) -> None:
    for dialect, entry, answer in _answers(event):
        out.begin()
        if answer is None:
            out.reply.error = failures.describe(entry)
        else:
            dialect.read(answer, out)
        out.reply.is_whole = True


def read_prompt(body: Node, url: str) -> None:
    """Return None, since fetching results has no prompt."""
