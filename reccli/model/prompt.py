"""The prompt of a request, and its parts.

Each `location` is a place in the exchange's document, and each `rest` holds the fields that were not read.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from reccli.model.trees import Json, Location


@dataclass(frozen=True)
class Text:
    """A part of a message that is plain text."""

    text: str
    location: Location = field(default=(), compare=False)
    rest: Json = None


class Reasoning(Text):
    """The model's earlier thinking, sent back to it. Where that is encrypted, the text is empty."""


@dataclass(frozen=True)
class ToolCall:
    """A tool that the model asks the client to run, with its arguments."""

    id: str | None
    name: str
    arguments: Json  # the raw string, if it does not parse
    location: Location = field(default=(), compare=False)  # a reply's call may be in pieces, which its builder keeps
    rest: Json = None


@dataclass(frozen=True)
class ToolResult:
    """What the client reports back after it has run a tool."""

    call_id: str | None
    content: tuple["Part", ...]
    location: Location = field(default=(), compare=False)
    rest: Json = None


@dataclass(frozen=True)
class Media:
    """A part that is not text, such as an image, a sound or a file, just as it is stored."""

    kind: str
    stored: Json
    location: Location = field(default=(), compare=False)


Part: TypeAlias = Text | ToolCall | ToolResult | Media


@dataclass(frozen=True)
class Message:
    """One message of a conversation, from the system, the user, the model or a tool."""

    role: str
    parts: tuple[Part, ...]
    location: Location = field(default=(), compare=False)
    rest: Json = None

    def flattened(self) -> Iterator[Part]:
        """Yield the message's parts, with each tool result followed by its content."""
        pending = list(reversed(self.parts))
        while pending:
            part = pending.pop()
            yield part
            if isinstance(part, ToolResult):
                pending += reversed(part.content)

    @property
    def text(self) -> str:
        return self._joined(Text)

    @property
    def reasoning(self) -> str:
        return self._joined(Reasoning)

    @property
    def tool_calls(self) -> list[ToolCall]:
        return [part for part in self.parts if isinstance(part, ToolCall)]

    def _joined(self, kind: type[Text]) -> str:
        return "\n".join(part.text for part in self.flattened() if type(part) is kind and part.text)


@dataclass(frozen=True)
class Tool:
    """A tool that the request offers to the model."""

    name: str
    definition: Json
    location: Location = field(default=(), compare=False)


@dataclass(frozen=True)
class Prompt:
    """All that a request asks of a model, in the terms that every API shares."""

    messages: tuple[Message, ...] = ()
    tools: tuple[Tool, ...] = ()
    parameters: dict[str, Json] = field(default_factory=dict)  # all else in the body but its model
    dialect: str | None = None
