"""Gathers the rest of an exchange: all that its body, its framing and its recorder hold beyond the model."""

from collections.abc import Sequence

from reccli.containers.protocol import Container, StoredExchange
from reccli.dialects import Dialect, summaries
from reccli.dialects.common import media, rest
from reccli.dialects.common.builders import ReplyBuilder
from reccli.dialects.common.fields_read import FieldsRead
from reccli.dialects.text_streams import TextStream
from reccli.model import Failure, Rest, Summary
from reccli.wire.patches import lookup


def gather_for_completion(
    container: Container,
    stored: StoredExchange,
    dialect: Dialect,
    replies: Sequence[ReplyBuilder],
    error: Failure | None,
    *,
    streamed: bool,
) -> Rest:
    events = stored.response.events[replies[0].events.start : replies[-1].events.stop]
    if isinstance(dialect, TextStream):
        names = stored.response.names
        events = [event for number, event in enumerate(events) if not dialect.is_reply(event, names.get(number))]
    read = FieldsRead(replies, _words_of(error))
    found = rest.gather(events, dialect.VOLATILE, dialect.ECHOED, read, streamed=streamed)
    return _with_surroundings(found, container, stored)


def gather_for_other(
    container: Container, stored: StoredExchange, summary: Summary | None, error: Failure | None, model: str | None
) -> Rest:
    if summary and not summary.sources and not stored.summary:  # its value is the whole body
        return _with_surroundings(Rest(), container, stored)
    read = FieldsRead(words=[model, *_words_of(error)])
    if summary:
        read.add_objects([summary.value, *summary.sources])
    volatile = summaries.VOLATILE.get(summary.kind if summary else "error", {})
    events = stored.response.events
    if summary and summary.value is stored.response.value:
        events = []
    found = rest.gather(events, volatile, (), read, streamed=stored.response.is_stream)
    return _with_surroundings(found, container, stored)


def _words_of(error: Failure | None) -> list[str | None]:
    if error is None:
        return []
    return [error.message, error.type]


def _with_surroundings(found: Rest, container: Container, stored: StoredExchange) -> Rest:
    frames = stored.response
    found.recorder = container.own_fields(stored.document)
    names: list[str] = []
    for number, name in frames.names.items():
        event = frames.events[number]
        if name not in (lookup(event, "type"), lookup(event, "event_type"), "message", *names[-1:]):
            names.append(name)
    if names:
        found.fields["event names"] = names
    if frames.problems and frames.framing == "aws-event-stream":  # the only framing that cannot keep a broken event
        found.fields["damaged body"] = media.describe(frames.data)
    return found
