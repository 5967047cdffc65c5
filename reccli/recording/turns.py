"""The one rule for whether a turn follows another: its request repeats the earlier request, and then that reply."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple, TypeVar

from reccli.errors import ReccliError
from reccli.model import Exchange, Message, Text, ToolCall, ToolResult
from reccli.recording.exchanges import LocatedExchange
from reccli.recording.reading import Recording
from reccli.wire import json_text


@dataclass(frozen=True)
class Conversation:
    recordings: Sequence[Recording]
    wanted: frozenset[str]  # the files that were asked for; the others change only to stay in step with them
    damaged: ReccliError | None = None  # an unreadable file that may hold more turns

    @classmethod
    def from_recording(cls, recording: Recording) -> "Conversation":
        return cls([recording], frozenset([recording.file]))


Key = TypeVar("Key")


class Utterance(NamedTuple):
    """What the model said in one turn, in a reply or as a later request repeats it."""

    text: str
    calls: Sequence[ToolCall]

    def repeats(self, reply: "Utterance", *, every_call: bool) -> bool:
        """Tell whether this is a reply sent back to the model: its text, or else one or every one of its calls."""
        if not reply.calls:
            return self.text.strip() == reply.text.strip()
        are_repeated = [any(is_same_call(quoted, made) for quoted in self.calls) for made in reply.calls]
        if every_call:
            return all(are_repeated) and len(self.calls) == len(reply.calls)
        return any(are_repeated)


@dataclass(frozen=True, eq=False)
class History:
    """An exchange's messages and replies, in a form that can be compared without holding its file."""

    said: tuple[str, ...]  # a summary of each message
    by_the_model: tuple[Utterance | None, ...]  # for each message: what it says, if it is the model's
    replies: tuple[Utterance, ...]  # one for each choice

    @classmethod
    def from_exchange(cls, exchange: Exchange, *, with_ids: bool = True) -> "History":
        messages = exchange.prompt.messages
        return cls(
            tuple(_summarise(message, with_ids=with_ids) for message in messages),
            tuple(_as_utterance(message) for message in messages),
            tuple(Utterance(choice.text, choice.tool_calls) for choice in exchange.choices),
        )

    def extends(self, earlier: "History") -> bool:
        """Tell whether these messages start with all of the earlier ones, and go on from there."""
        count = len(earlier.said)
        return 0 < count < len(self.said) and self.said[:count] == earlier.said

    def find_answer(self, earlier: "History") -> list[int]:
        """Return the positions of the model's messages that come right after the earlier request's last message."""
        if self.extends(earlier):
            return self._models_run(len(earlier.said))
        if not earlier.said or self.said == earlier.said:
            return []
        positions = []
        for position, said in enumerate(self.said):  # the history may be trimmed, or have another system prompt
            if said == earlier.said[-1]:
                positions += self._models_run(position + 1)
        return positions

    def quotes(self, earlier: "History", *, every_call: bool) -> bool:
        """Tell whether these messages repeat one of the earlier replies as the answer to its request."""
        pieces = [piece for position in self.find_answer(earlier) if (piece := self.by_the_model[position])]
        answer = Utterance("".join(piece.text for piece in pieces), [call for piece in pieces for call in piece.calls])
        return bool(pieces) and any(answer.repeats(reply, every_call=every_call) for reply in earlier.replies)

    def _models_run(self, start: int) -> list[int]:
        """Return the positions of the model's messages from `start` on. Some APIs send one turn as several items."""
        return list(takewhile(lambda position: self.by_the_model[position], range(start, len(self.said))))


@dataclass(frozen=True, eq=False)
class Turn:
    """An exchange, together with the recording that it is in."""

    recording: Recording
    located: LocatedExchange

    @property
    def exchange(self) -> Exchange:
        return self.located.exchange

    @cached_property
    def history(self) -> History:
        return History.from_exchange(self.exchange)

    def may_follow(self, earlier: "Turn") -> bool:
        """Tell whether this turn could have been recorded after another. Only some files show the order."""
        if self.recording is not earlier.recording:
            return True
        if not self.recording.container.keeps_order:
            return self.exchange.number != earlier.exchange.number
        return self.exchange.number > earlier.exchange.number

    def find_answer(self, earlier: "Turn") -> list[Message]:
        """Return the messages in which this turn's request has the model answer the earlier turn's request."""
        if not self.may_follow(earlier):
            return []
        return [self.exchange.prompt.messages[position] for position in self.history.find_answer(earlier.history)]


def list_turns(conversation: Conversation) -> list[Turn]:
    turns = []
    for recording in conversation.recordings:
        turns += [Turn(recording, located) for located in recording.located]
    return turns


def find_parents(
    histories: Mapping[Key, History],
    may_follow: Callable[[Key, Key], bool] = lambda later, earlier: True,
    *,
    every_call: bool = False,
) -> dict[Key, Key | None]:
    """Return for each turn the one whose reply it goes on from: the longest that it quotes, and of those the last.

    A client may send back only some of a reply's tool calls. With `every_call`, such a turn has no parent.
    """
    by_messages: dict[tuple[str, ...], list[Key]] = {}
    for key, history in histories.items():
        by_messages.setdefault(history.said, []).append(key)

    def find_parent(key: Key, history: History) -> Key | None:
        for length in reversed(range(len(history.said))):
            for earlier in reversed(by_messages.get(history.said[:length], ())):
                if may_follow(key, earlier) and history.quotes(histories[earlier], every_call=every_call):
                    return earlier
        return None

    return {key: find_parent(key, history) for key, history in histories.items()}


def is_same_call(quoted: ToolCall, made: ToolCall) -> bool:
    if quoted.id and quoted.id == made.id:
        return True
    return (quoted.name, quoted.arguments) == (made.name, made.arguments)


def own_text(message: Message) -> list[Text]:
    """Return a message's text parts, without its reasoning and without the text inside its tool results."""
    return [part for part in message.parts if type(part) is Text]


def _summarise(message: Message, *, with_ids: bool) -> str:
    calls = [(call.name, call.arguments) for call in message.tool_calls]
    answered = [with_ids and part.call_id for part in message.parts if isinstance(part, ToolResult)]
    return json_text.readable([message.role, message.text, calls, answered], sort_keys=True)


def _as_utterance(message: Message) -> Utterance | None:
    if message.role != "assistant":
        return None
    return Utterance("".join(part.text for part in own_text(message)), message.tool_calls)
