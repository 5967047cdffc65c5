"""How the exchanges of one test follow each other: a later request quotes an earlier one, and its reply."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from reccli.model import Choice, Exchange, Message, Text, ToolCall, ToolResult
from reccli.recording.conversations import Conversation
from reccli.recording.exchanges import LocatedExchange
from reccli.recording.reading import Recording
from reccli.wire import json_text


@dataclass(frozen=True, eq=False)
class Turn:
    recording: Recording
    located: LocatedExchange

    @property
    def exchange(self) -> Exchange:
        return self.located.exchange

    @cached_property
    def said(self) -> tuple[str, ...]:
        """Its messages, in a form that can be compared."""
        return tuple(map(_essence, self.exchange.prompt.messages))


def of(conversation: Conversation) -> list[Turn]:
    found = []
    for recording in conversation.recordings:
        found += [Turn(recording, located) for located in recording.located]
    return found


def _essence(message: Message) -> str:
    calls = [(call.name, call.arguments) for call in message.tool_calls]
    answered = [part.call_id for part in message.parts if isinstance(part, ToolResult)]
    return json_text.readable([message.role, message.text, calls, answered], sort_keys=True)


def own_text(message: Message) -> list[Text]:
    return [part for part in message.parts if type(part) is Text]


def may_follow(later: Turn, earlier: Turn) -> bool:
    """Files of their own have no order."""
    if later.recording is not earlier.recording:
        return True
    if not later.recording.container.keeps_order and len(later.said) > len(earlier.said):
        return True
    return later.exchange.number > earlier.exchange.number


def answers_to(earlier: Turn, later: Turn) -> list[Message]:
    """What a later request has the model say right after the earlier one's last message."""
    if not may_follow(later, earlier) or not earlier.said:
        return []
    count = len(earlier.said)
    if later.said[:count] == earlier.said:
        return list(_models_run(later, count))
    found: list[Message] = []
    for position, said in enumerate(later.said):  # the history may have been trimmed, or given another system prompt
        if said == earlier.said[-1]:
            found += _models_run(later, position + 1)
    return found


def _models_run(turn: Turn, start: int) -> Iterator[Message]:
    """Some APIs send one turn of the model's as several items."""
    for message in turn.exchange.prompt.messages[start:]:
        if message.role != "assistant":
            return
        yield message


def is_same_call(quoted: ToolCall, made: ToolCall) -> bool:
    if quoted.id and quoted.id == made.id:
        return True
    return (quoted.name, quoted.arguments) == (made.name, made.arguments)


def quotes(later: Turn, earlier: Turn) -> bool:
    """Whether a request goes on from an earlier one's reply."""
    messages = answers_to(earlier, later)
    return bool(messages) and any(_is_quoted(choice, messages) for choice in earlier.exchange.choices)


def _is_quoted(choice: Choice, messages: list[Message]) -> bool:
    text, calls = "", []
    for message in messages:
        text += "".join(part.text for part in own_text(message))
        calls += message.tool_calls
    if choice.tool_calls:
        return any(is_same_call(call, made) for call in calls for made in choice.tool_calls)
    return text.strip() == choice.text.strip()
