"""What a recording means, whichever recorder wrote it and whichever API answered."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

Json: TypeAlias = Any
Location: TypeAlias = tuple[str | int, ...]


class Problem(NamedTuple):
    """Something that makes a reading doubtful, without making it impossible."""

    code: str
    message: str


class Token(NamedTuple):
    text: str
    logprob: float | None  # an echoed prompt's first token has none
    top: tuple[tuple[str, float], ...] = ()


class ToolCall(NamedTuple):
    id: str | None
    name: str
    arguments: Json  # the raw string, if it does not parse


class Usage(NamedTuple):
    input: int | None
    output: int | None


class Failure(NamedTuple):
    """An error that the API returned or the client raised."""

    message: str
    type: str | None = None
    status: int | None = None

    def __str__(self) -> str:
        label = " ".join(str(part) for part in (self.status, self.type) if part)
        return f"{label}: {self.message}" if label else self.message


class Message(NamedTuple):
    """One turn of the prompt. Attachments appear in the text as short labels."""

    role: str
    text: str
    tool_calls: tuple[ToolCall, ...] = ()


class Timings(NamedTuple):
    prompt_per_second: float | None = None
    output_per_second: float | None = None
    cached_tokens: int | None = None
    prompt_progress: tuple[int, int] | None = None  # tokens processed, and in all


class Summary(NamedTuple):
    """An exchange that is no completion."""

    kind: str
    headline: str
    details: tuple[str, ...] = ()
    value: Json = None  # what to compare: vectors, model names, or the body


class Choice(NamedTuple):
    number: int
    text: str = ""
    reasoning: str = ""
    refusal: str = ""
    finish_reason: str | int | None = None
    tool_calls: tuple[ToolCall, ...] = ()
    tokens: Sequence[Token] = ()
    notes: tuple[str, ...] = ()  # output that is not text: images, tools that the provider ran


class Exchange(NamedTuple):
    file: str
    container: str
    number: int = 0
    dialect: str | None = None
    kind: str = "unknown"
    test_id: str | None = None
    method: str | None = None
    url: str | None = None
    status: int | None = None
    request: Json = None
    model: str | None = None  # as the response names it, else as requested
    requested_model: str | None = None
    streamed: bool = False
    chunks: int | None = None
    choices: tuple[Choice, ...] = ()
    usage: Usage | None = None
    timings: Timings | None = None
    summary: Summary | None = None
    error: Failure | None = None
    problems: tuple[Problem, ...] = ()


# OpenAI writes -9999 for "too unlikely to measure". Averaging that in would say nothing about the other tokens.
UNMEASURED = -9999.0


def measured(tokens: Sequence[Token]) -> list[float]:
    return [token.logprob for token in tokens if token.logprob is not None and UNMEASURED < token.logprob < math.inf]


def mean_logprob(tokens: Sequence[Token]) -> float | None:
    logprobs = measured(tokens)
    return sum(logprobs) / len(logprobs) if logprobs else None


def perplexity(tokens: Sequence[Token]) -> float | None:
    mean = mean_logprob(tokens)
    if mean is None:
        return None
    return math.exp(-mean) if mean > -700 else math.inf


def probability(logprob: float | None) -> float | None:
    return None if logprob is None or math.isnan(logprob) else math.exp(min(logprob, 0.0))
