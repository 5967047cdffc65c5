"""The mutable forms of a reply, its choices and their tool calls, used while events are read.

They remember where each value is stored.
"""

from collections.abc import Hashable
from typing import NamedTuple

from reccli.dialects.common import citations, media
from reccli.dialects.common.endings import Endings
from reccli.dialects.common.stream_position import StreamPosition
from reccli.dialects.common.streamed_text import Field, StreamedText, text_of
from reccli.model import Choice, Failure, Json, Passage, Problem, ProviderTool, Timings, Token, ToolCall, Usage
from reccli.wire import json_text


class Logprobs(NamedTuple):
    tokens: list[Token]
    field: Field


class CallBuilder:
    def __init__(self, event: int, id_: str | None, name: str, *, by_client: bool) -> None:
        self.event = event
        self.id = id_
        self.name = name
        self.by_client = by_client
        self.takes_json = True  # a custom tool takes free text
        self.arguments = StreamedText()
        self.object: Field | None = None  # arguments that came whole, as an object
        self.by_path: Json = None  # arguments that came value by value
        self.output: Field | None = None  # of a tool that the provider ran

    def parsed_arguments(self) -> Json:
        text = self.arguments.text
        if text.strip():
            return json_text.parse_or_keep(text)
        if self.by_path is not None:
            return self.by_path
        if self.object:
            return self.object.value
        return {}


class ChoiceBuilder:
    def __init__(self) -> None:
        self.texts: dict[str, StreamedText] = {}  # by channel: text, reasoning or refusal
        self.object_text = ""  # a text that is stored as an object, and so is edited as data and not as pieces
        self.calls: list[CallBuilder] = []
        self.open_calls: dict[Hashable, CallBuilder] = {}
        self.logprobs: list[Logprobs] = []
        self.repeated_logprobs: list[Logprobs] = []
        self.finish_reason: str | int | None = None
        self.finished_at: int | None = None
        self.finish_fields: list[Field] = []  # each field that states the reason, or else the one that could
        self.endings: Endings | None = None
        self.notes: list[str] = []
        self.media: list[Field] = []
        self.citations: list[Json] = []
        self.phases: dict[Hashable, Json] = {}  # by message, where the text's parts are keyed by message first

    @property
    def is_empty(self) -> bool:
        return not (self.calls or self.finish_reason or any(map(self.text, self.texts)))

    def text(self, channel: str = "text") -> str:
        if channel not in self.texts:
            return ""
        return self.texts[channel].text

    def all_texts(self) -> list[StreamedText]:
        return [*self.texts.values(), *(call.arguments for call in self.calls)]

    def build(self, number: int) -> Choice:
        tool_calls, provider_tools = [], []
        for call in self.calls:
            if call.by_client:
                tool_calls.append(ToolCall(call.id, call.name, call.parsed_arguments()))
            else:
                output = call.output and call.output.value
                provider_tools.append(ProviderTool(call.name, call.parsed_arguments(), output))
        tokens = []
        for group in self.logprobs:
            tokens += group.tokens
        notes = list(dict.fromkeys(self.notes))
        described_media = None
        if self.media:
            described_media = media.describe_pieces(field.value for field in self.media)
            notes.append(described_media)
        return Choice(
            number=number,
            text=self.text() + self.object_text,
            reasoning=self.text("reasoning"),
            refusal=self.text("refusal"),
            finish_reason=self.finish_reason,
            tool_calls=tuple(tool_calls),
            tokens=tokens,
            notes=tuple(notes),
            media=described_media,
            citations=tuple(map(citations.read, self.citations)),
            provider_tools=tuple(provider_tools),
            passages=self._passages(),
        )

    def _passages(self) -> tuple[Passage, ...]:
        if not self.phases or "text" not in self.texts:
            return ()
        by_message: dict[Hashable, list[Field]] = {}
        part: Json
        for part, pieces in self.texts["text"].parts.items():
            by_message.setdefault(part[0], []).extend(pieces)
        passages = []
        for message, pieces in by_message.items():
            if text := text_of(pieces):
                passages.append(Passage(text, self.phases.get(message) == "commentary"))
        if len(passages) == 1 and not passages[0].is_commentary:
            return ()
        return tuple(passages)


class ReplyBuilder:
    def __init__(self, first_event: int) -> None:
        self.events = range(first_event, first_event)
        self.choices: dict[int, ChoiceBuilder] = {}
        self.id: Json = None
        self.id_since = first_event
        self.model: str | None = None
        self.counts: dict[str, list[Field]] = {}  # every report of each count, in order
        self.prompt_logprobs: Logprobs | None = None
        self.timings: Timings | None = None
        self.error: Failure | None = None
        self.problems: list[Problem] = []
        self.fields_read: list[Field] = []  # those that are in the model whole, and that no builder holds
        self.chunked = False  # an event was of a kind that only streams have
        self.is_whole = False  # it is no chunk, though it stands in a list
        self.needs_end = False  # finish reasons alone do not complete it
        self.ended = False
        self.position = StreamPosition()

    @property
    def is_empty(self) -> bool:
        return all(choice.is_empty for choice in self.choices.values())

    @property
    def complete(self) -> bool:
        if self.ended:
            return True
        if self.needs_end or not self.choices:
            return False
        return all(choice.finish_reason is not None for choice in self.choices.values())

    def count(self, name: str) -> int | None:
        """Return a token count as it was last reported, since counts are running totals."""
        if name not in self.counts:
            return None
        return int(self.counts[name][-1].value)

    def usage(self) -> Usage | None:
        counts = {name: self.count(name) for name in self.counts if name != "total"}
        if not counts:
            return None
        return Usage(**counts)
