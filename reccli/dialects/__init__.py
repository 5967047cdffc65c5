"""The LLM APIs, one module each. A dialect reads what an API's requests and events mean, and knows no recorder."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Protocol

from reccli.dialects import (
    anthropic,
    anthropic_text,
    batch_results,
    bedrock_converse,
    bedrock_invoke,
    cohere_v1,
    cohere_v2,
    dashscope,
    gemini,
    gemini_interactions,
    inline_batches,
    llama_cpp,
    llm_engine,
    ollama,
    openai_chat,
    openai_completions,
    openai_responses,
    tgi,
    watsonx,
    workers_ai,
)
from reccli.dialects.common import failures, prompts
from reccli.dialects.common.assembler import Assembler
from reccli.dialects.common.builders import ReplyBuilder
from reccli.dialects.common.error_replies import ErrorReply, reason_phrase
from reccli.dialects.common.volatile import Noise
from reccli.dialects.parameters import Parameters
from reccli.dialects.text_streams import TextStream
from reccli.model import Json, Prompt
from reccli.wire.frames import DONE, Frames
from reccli.wire.nodes import Node


class Dialect(Protocol):
    @property
    def NAME(self) -> str: ...

    @property
    def NORMAL_ENDINGS(self) -> Sequence[str | int | None]:
        """The finish reasons of a reply that ended well. None is one of them if the API need give no reason."""

    @property
    def VOLATILE(self) -> Mapping[str, Noise]:
        """The fields that change between recordings of one answer. No other field is noise."""

    @property
    def ECHOED(self) -> Sequence[str]:
        """The dotted paths at which an event repeats the request's setting of the same name."""

    @property
    def PARAMETERS(self) -> Parameters:
        """The parameters of a request, each with what it demands of the reply."""

    def claims(self, event: Json) -> bool:
        """Tell whether a JSON object could only be an event of this API. This must not raise."""

    def read(self, event: Json, out: Assembler) -> None:
        """Report what the event holds to the assembler. An exception from a wrongly typed field becomes a warning."""

    def read_prompt(self, body: Node, url: str) -> Prompt | None:
        """Return a request's prompt, or None if the request is not in this API's shape. This must not raise."""

    def error_reply(self, status: int, message: str) -> ErrorReply:
        """Return the response with which the API reports an HTTP status from 400 to 599."""


# The first to claim any event of a body has it. For a request it is the last, since many imitate the first ones.
DIALECTS: tuple[Dialect, ...] = (
    openai_chat,
    openai_completions,
    openai_responses,
    anthropic,
    anthropic_text,
    gemini,
    gemini_interactions,
    ollama,
    llama_cpp,
    llm_engine,
    bedrock_converse,
    cohere_v2,
    cohere_v1,
    batch_results,
    inline_batches,
    bedrock_invoke.TITAN,
    bedrock_invoke.LLAMA,
    bedrock_invoke.MISTRAL,
    workers_ai,
    watsonx,
    tgi,
    dashscope,
)

WRONG_SHAPE = (TypeError, AttributeError, LookupError, ValueError, ArithmeticError)


def read_prompt(body: Node, url: str | None) -> Prompt:
    """Return a request's prompt, read by the dialect whose shape it has.

    The response is not consulted, so that a prompt reads the same whether or not its call failed.
    """
    if isinstance(body.value, dict):
        path = (url or "").partition("?")[0]
        for dialect in reversed(DIALECTS):
            if prompt := dialect.read_prompt(body, path):
                return replace(prompt, dialect=dialect.NAME)

    return prompts.read_other(body)


def error_reply(dialect: Dialect | None, url: str | None, status: int, message: str | None = None) -> ErrorReply:
    """Return the error that the server behind an exchange would send. An unknown API gets OpenAI's."""
    message = message or reason_phrase(status)
    if bedrock_converse.is_bedrock_url(url or ""):  # it relays other providers' replies, but raises its own errors
        return bedrock_converse.error_reply(status, message)
    return (dialect or openai_chat).error_reply(status, message)


def recognise(events: Sequence[Json]) -> Dialect | None:
    """Return the dialect that claims a body's events, or None.

    Streams may open with pings and metadata, so later events are sampled too, at widening steps and at the end.
    """
    sample = list(events[:4])
    step = 4
    while step < len(events):
        sample.append(events[step])
        step *= 2
    if len(events) > len(sample):
        sample.append(events[-1])
    for event in sample:
        if not isinstance(event, dict) or event.get("object") == "model":  # a list of models is often long
            continue
        for dialect in DIALECTS:
            if dialect.claims(event):
                return dialect
    return None


def assemble(dialect: Dialect, frames: Frames, request: Json = None, url: str | None = None) -> list[ReplyBuilder]:
    """Read a body's events into replies. Nearly every body holds just one."""
    out, stops = Assembler(frames, request, url), set(frames.stops)
    for number, event in enumerate(frames.events):
        out.event = number
        _read_or_warn(dialect, event, frames, out)
        if number + 1 in stops:
            out.reply.ended = True
    if isinstance(dialect, TextStream):
        out.reply.ended = dialect.is_complete(frames)
    end = len(frames.events)
    for reply in reversed(out.replies):
        reply.events = range(reply.events.start, end)
        end = reply.events.start
    return out.replies


def _read_or_warn(dialect: Dialect, event: Json, frames: Frames, out: Assembler) -> None:
    try:
        if out.event in frames.failures:
            out.reply.error = failures.describe(event)
        elif event is None:  # which some gateways send to keep a connection open
            return
        elif type(event) is not str:
            _read_object(dialect, event, out)
        elif isinstance(dialect, TextStream):
            dialect.read_text(event, frames.names.get(out.event), out)
        elif not frames.problems and event != DONE:  # which tell of broken JSON already
            out.warn("unreadable-event", f"event {out.event + 1} is text, not JSON")
    except KeyError as key:
        out.warn("unreadable-event", f"event {out.event + 1} was not read whole: it lacks {key}")
    except WRONG_SHAPE:
        out.warn("unreadable-event", f"event {out.event + 1} was not read whole: a field has the wrong type")


def _read_object(dialect: Dialect, event: Json, out: Assembler) -> None:
    """Read one JSON event, which may turn out to be an error or an event of another API."""
    is_claimed = dialect.claims(event)
    if error := failures.find(event):
        if is_claimed:
            dialect.read(event, out)
        out.reply.error = error
        return
    other = None if is_claimed else recognise([event])
    if other and other.read != dialect.read:
        out.warn("unreadable-event", f"event {out.event + 1} was left out: it is {other.NAME}, unlike those before it")
        return
    dialect.read(event, out)
