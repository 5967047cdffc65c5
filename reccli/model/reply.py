"""The parts of a model's reply: choices, citations, usage, timings and errors."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from reccli.model.logprobs import Token
from reccli.model.prompt import ToolCall
from reccli.model.trees import Json


class Citation(NamedTuple):
    """A source that a reply refers to."""

    url: str | None
    title: str | None
    quote: str | None
    stored: Json


class ProviderTool(NamedTuple):
    """A tool that the provider ran itself, such as a search or code."""

    name: str
    input: Json
    output: Json


class Passage(NamedTuple):
    """One of several messages in a reply."""

    text: str
    is_commentary: bool = False  # said along the way, before the final answer


@dataclass(frozen=True)
class Choice:
    """One answer of a model. A reply has several if the request asked for more than one."""

    number: int
    text: str = ""
    reasoning: str = ""
    refusal: str = ""
    finish_reason: str | int | None = None
    tool_calls: tuple[ToolCall, ...] = ()  # for the client to run
    tokens: Sequence[Token] = ()
    notes: tuple[str, ...] = ()  # on output that is not text, such as an image
    media: str | None = None  # the size and checksum of that output, which is also its last note
    citations: tuple[Citation, ...] = ()
    provider_tools: tuple[ProviderTool, ...] = ()
    passages: tuple[Passage, ...] = ()  # the text again, where it is not just one final answer

    @property
    def commentary(self) -> str:
        return "\n".join(passage.text for passage in self.passages if passage.is_commentary)


class Usage(NamedTuple):
    """The provider's own token counts. Only some APIs count cached tokens in `input`, and reasoning in `output`."""

    input: int | None = None
    output: int | None = None
    cached: int | None = None
    reasoning: int | None = None
    cache_write: int | None = None  # input tokens that were written to a cache, where `cached` were read from one


class Timings(NamedTuple):
    """The speed and progress that a local server reports."""

    prompt_per_second: float | None = None
    output_per_second: float | None = None
    cached_tokens: int | None = None
    prompt_progress: tuple[int, int] | None = None  # tokens processed, and in all


@dataclass(frozen=True)
class Failure:
    """An error that the API returned or the client raised."""

    message: str
    type: str | None = None
    status: int | None = None

    def __str__(self) -> str:
        label = " ".join(str(part) for part in (self.status, self.type) if part)
        if not label:
            return self.message
        return f"{label}: {self.message}"

    def says(self, phrases: str) -> bool:
        """Tell whether the server's own words match a pattern. A name that it quotes from the request is not one."""
        own = re.sub(r"""(['"`])[\w./\[\]-]+\1|\b\w+(?:[.\[]\w+\]?)+""", "", self.message[:1000])
        return re.search(phrases, f"{str(self.type).replace('_', ' ')}: {own}", re.IGNORECASE) is not None


class BlockedPrompt(Failure):
    """The provider would not answer this prompt. That is final, though it comes with the status of a success."""
