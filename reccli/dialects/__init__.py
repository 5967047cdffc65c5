"""What the events mean. One module per API; none knows any container."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from reccli.dialects import (
    anthropic,
    anthropic_text,
    batch_results,
    bedrock_converse,
    cohere_v1,
    cohere_v2,
    failures,
    gemini,
    gemini_interactions,
    llama_cpp,
    llm_engine,
    ollama,
    openai_chat,
    openai_completions,
    openai_responses,
)
from reccli.dialects.assembler import Assembler, Reply
from reccli.dialects.noise import Noise
from reccli.model import Json
from reccli.wire.frames import Frames


class Dialect(Protocol):
    @property
    def NAME(self) -> str: ...

    @property
    def VOLATILE(self) -> Mapping[str, Noise]: ...

    def claims(self, event: Json) -> bool:
        """Whether this JSON object could only be one of this API's. Must not raise."""

    def read(self, event: Json, out: Assembler) -> None:
        """Report what the event holds. May raise on a wrongly typed field, which becomes a warning."""


# The first to claim any event of a body has it.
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
)

WRONG_SHAPE = (TypeError, AttributeError, LookupError, ValueError, ArithmeticError)


def recognise(events: Sequence[Json]) -> Dialect | None:
    """Streams may open with pings and metadata, so the look goes on, at widening steps and at the last event."""
    sample = [
        *events[:4],
        *(events[1 << power] for power in range(2, (len(events) - 1).bit_length())),
        *events[4:][-1:],
    ]
    objects = (event for event in sample if isinstance(event, dict))
    return next((dialect for event in objects for dialect in DIALECTS if dialect.claims(event)), None)


def assemble(dialect: Dialect, frames: Frames) -> list[Reply]:
    """The responses in a body. Nearly always there is one."""
    out, events, read = Assembler(), frames.events, dialect.read
    stops, failed = set(frames.stops), frames.failures
    plain_keys = None  # of the last ordinary event; most of a stream has the very same, and needs no second look
    for number, event in enumerate(events):
        out.event = number
        try:
            if number in failed:
                out.reply.error = failures.describe(event)
            elif type(event) is str:
                out.warn("unreadable-event", f"event {number + 1} is text, not JSON")
            elif event.keys() == plain_keys and event.get("object") != "error":
                read(event, out)
            elif error := failures.find(event):
                if dialect.claims(event):
                    read(event, out)
                out.reply.error = error
            elif dialect.claims(event) or not (other := recognise([event])) or other.read == read:
                read(event, out)
                plain_keys = None if "type" in event or "error" in event else event.keys()
            else:
                message = f"event {number + 1} was left out: it is {other.NAME}, unlike those before it"
                out.warn("unreadable-event", message)
        except WRONG_SHAPE as wrong:
            cause = f"it lacks {wrong}" if isinstance(wrong, KeyError) else "a field has the wrong type"
            out.warn("unreadable-event", f"event {number + 1} was not read whole: {cause}")
        if number + 1 in stops:
            out.reply.ended = True
    ends = [reply.events.start for reply in out.replies[1:]]
    for reply, end in zip(out.replies, [*ends, len(events)], strict=True):
        reply.events = range(reply.events.start, end)
    return out.replies
