"""Streams whose events are plain text: Replicate's, and the answers of Bedrock agents.

They are recognised by their framing alone.
"""

from collections.abc import Callable, Mapping

from reccli.dialects import bedrock_converse
from reccli.dialects.common import prompts
from reccli.dialects.common.assembler import Assembler
from reccli.dialects.common.error_replies import ErrorReply, reason_phrase
from reccli.dialects.common.volatile import Noise
from reccli.dialects.parameters import Parameters
from reccli.model import Json, Prompt
from reccli.wire.frames import Frames
from reccli.wire.nodes import Node

_AGENT_EVENTS = {"trace", "returnControl", "files"}


class TextStream:
    VOLATILE: Mapping[str, Noise] = {}
    NORMAL_ENDINGS = (None,)
    ECHOED = ()
    PARAMETERS = Parameters()

    def __init__(self, name: str, error_reply: Callable[[int, str], ErrorReply]) -> None:
        self.NAME = name
        self._error_reply = error_reply

    def claims(self, event: Json) -> bool:
        return False

    def read(self, event: Json, out: Assembler) -> None:
        out.choice()
        if "returnControl" in event:
            _read_calls(event["returnControl"], out)

    def read_text(self, text: str, name: str | None, out: Assembler) -> None:
        out.reply.chunked = True
        if self.is_reply(text, name):
            out.text({"": text}, "")

    def is_reply(self, event: Json, name: str | None) -> bool:
        return isinstance(event, str) and name in (None, "output")

    def is_complete(self, frames: Frames) -> bool:
        """Tell whether the stream reached its end.

        An agent's stream has no closing event, so it always counts as complete.
        """
        return frames.framing != "sse" or "done" in frames.names.values()

    def read_prompt(self, body: Node, url: str) -> Prompt | None:
        return prompts.read_plain(body, url)

    def error_reply(self, status: int, message: str) -> ErrorReply:
        return self._error_reply(status, message)


def _read_calls(control: Json, out: Assembler) -> None:
    for invocation in control.get("invocationInputs") or ():
        for wanted in invocation.values():
            call = out.open_call(None, control.get("invocationId"), wanted.get("function") or wanted.get("apiPath"))
            out.arguments(call, wanted, "parameters")


def _replicate_error(status: int, message: str) -> ErrorReply:
    return ErrorReply({"title": reason_phrase(status), "detail": message, "status": status})


REPLICATE = TextStream("replicate", _replicate_error)
BEDROCK_AGENTS = TextStream("bedrock-agents", bedrock_converse.error_reply)


def recognise(frames: Frames) -> TextStream | None:
    for number, name in frames.names.items():
        if name == "output" and isinstance(frames.events[number], str):
            return REPLICATE
    if frames.framing == "aws-event-stream" and any(map(_is_an_agents, frames.events)):
        return BEDROCK_AGENTS
    return None


def _is_an_agents(event: Json) -> bool:
    return isinstance(event, str) or (isinstance(event, dict) and not _AGENT_EVENTS.isdisjoint(event))
