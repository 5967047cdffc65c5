"""`edit --cut-after` and `--error`: make a recorded call fail, so that a test can check how that is handled."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from reccli import dialects
from reccli.dialects import stream_errors
from reccli.dialects.common import retries
from reccli.dialects.common.error_replies import ErrorReply, reason_phrase
from reccli.errors import ReccliError, Refused, about
from reccli.plurals import counted
from reccli.recording import writing
from reccli.recording.exchanges import LocatedExchange
from reccli.recording.reading import Recording
from reccli.wire import body
from reccli.wire.frames import Frames
from reccli.wire.packing import UnpackBudget
from reccli.wire.patches import REMOVE, Edit, Put, gather, identical, lookup

_BODY = ("response", "body")
_EVENT_END = re.compile(rb"\r\n\r\n|\n\n|\r\r")


class Fault(NamedTuple):
    recording: Recording
    notes: tuple[str, ...] = ()


def cut_stream(recording: Recording, number: int | None, count: int) -> Fault:
    located = recording.pick_one(number)
    with about(recording.file):
        _check_cut(located, count, fewest=1)
    return Fault(writing.rewrite(recording, {located.position: gather(_cut_edits(located, count))}))


def _check_cut(located: LocatedExchange, count: int, *, fewest: int) -> None:
    chunks = len(located.stored.response.events)
    if not located.exchange.streamed:
        raise ReccliError("this reply is no stream")
    if not fewest <= count < chunks:
        raise ReccliError(f"the stream has {counted(chunks, 'chunk')}", "Keep some, but not all.")


def _check_status(status: int) -> None:
    if not 400 <= status <= 599:
        raise ReccliError(f"{status} is no error", "Give a status from 400 to 599.")


def _cut_edits(located: LocatedExchange, count: int) -> list[Edit]:
    frames, stored = located.stored.response, lookup(located.stored.document, *_BODY)
    if frames.framing == "sse" and frames.data:  # its end marker must go too
        return [(_BODY, Put(stored[:count], _first_bytes(frames, count)))]
    first = int(located.stored.locate(count)[len(_BODY)])
    if frames.framing == "sse" and count in frames.names:  # it is stored line by line, and a line names the event
        first -= 1
    return [((*_BODY, index), REMOVE) for index in range(first, len(stored))]


def _first_bytes(frames: Frames, count: int) -> bytes:
    """Return the bytes of a stream's first events."""
    if not count:
        return b""
    if frames.framing != "sse":
        return frames.write(dict.fromkeys(range(count, len(frames.events)), REMOVE))
    start, end = frames.starts[count - 1], frames.starts[count]
    blank_line = _EVENT_END.search(frames.data, start, end)
    return frames.data[: blank_line.end() if blank_line else end]


def put_error_in_stream(
    recording: Recording, number: int | None, count: int, status: int, message: str | None, *, is_transient: bool
) -> Fault:
    """End a stream with an error after some chunks. SDKs do not retry such an error, so it stands only once."""
    located = recording.pick_one(number)
    with about(recording.file):
        _check_status(status)
        _check_cut(located, count, fewest=0)
        edits = _stream_error_edits(recording, located, count, status, message or reason_phrase(status))
        whole = _with_reply_behind(recording, located) if is_transient else recording
        failed = _checked(whole, located, edits)
    return Fault(failed, (f"the reply follows as exchange {located.exchange.number + 1}",) if is_transient else ())


def _stream_error_edits(
    recording: Recording, located: LocatedExchange, count: int, status: int, message: str
) -> list[Edit]:
    frames = located.stored.response
    if located.dialect is None:
        raise Refused("reccli does not know how this API reports an error in a stream", "Leave out --cut-after.")
    sent = frames.events[:count]
    events = stream_errors.list_events(located.dialect, frames.framing, sent, status, message)
    values = [event.data for event in events]
    if frames.data and frames.framing != "json":
        newline = b"\r\n" if frames.data.endswith(b"\r\n") else b"\n"
        data = _first_bytes(frames, count) + b"".join(event.framed(frames.framing, newline) for event in events)
        return [(_BODY, Put(body.read(data, UnpackBudget()).frames.value, data, is_exact=True))]
    lines = []
    for event in events:
        lines += [*event.sse_lines(), ""]
    appended = recording.container.message_form.stream_error_edits(located.stored.document, values, lines)
    return [*_cut_edits(located, count), *appended]


def put_error(
    recording: Recording, number: int | None, status: int, message: str | None, *, is_transient: bool
) -> Fault:
    """Make an exchange fail with a status: on every attempt of the SDK, or if `is_transient` only on the first."""
    located = recording.pick_one(number)
    with about(recording.file):
        _check_status(status)
        reply = dialects.error_reply(located.dialect, located.stored.url, status, message)
        reply = reply._replace(headers={**reply.headers, **retries.retry_headers(status, should_retry=is_transient)})
        single = _without_repeats(recording, located)
        if is_transient:
            failed = _with_error(_with_reply_behind(single, located), located, status, reply)
            fault = Fault(failed, (f"the reply follows as exchange {located.exchange.number + 1}",))
        else:
            fault = _for_each_attempt(_with_error(single, located, status, reply), located, reply)
    return Fault(recording) if writing.holds(fault.recording, recording.documents) else fault


def _with_error(recording: Recording, located: LocatedExchange, status: int, reply: ErrorReply) -> Recording:
    edits = recording.container.message_form.error_edits(located.stored.document, status, reply.body, reply.headers)
    return _checked(recording, located, edits)


def _checked(recording: Recording, located: LocatedExchange, edits: Iterable[Edit]) -> Recording:
    """Return the recording with the edits that make an exchange fail, if it then reads as a failure."""
    rewritten = writing.rewrite(recording, {located.position: gather(edits)})
    if not rewritten.exchanges[located.exchange.number].error:
        raise Refused("the error would not read back as one", writing.UNTOUCHED)
    return rewritten


def _without_repeats(recording: Recording, located: LocatedExchange) -> Recording:
    """Take out the copies that follow an error for the SDK's retries, since the new error needs its own number."""
    end = located.position + 1
    while located.exchange.error and _is_retry(recording, end, located):
        if not identical(recording.documents[end]["response"], located.stored.document["response"]):
            break
        end += 1
    repeats = range(located.position + 1, end)
    return writing.remove(recording, repeats) if repeats else recording


def _is_retry(recording: Recording, position: int, first: LocatedExchange) -> bool:
    if position >= len(recording.stored.exchanges):
        return False
    later = recording.stored.exchanges[position]
    return later.url == first.stored.url and identical(later.request, first.stored.request)


def _plays_once(recording: Recording, located: LocatedExchange) -> bool:
    key = located.stored.lookup_key
    return recording.container.plays_each_once or (key is not None and key.order.value is not None)


def _with_reply_behind(recording: Recording, located: LocatedExchange) -> Recording:
    if not _plays_once(recording, located):
        raise Refused("this kind of file gives every attempt the same response", "Leave out --transient.")
    if not located.exchange.error:
        return writing.repeat(recording, located.position, 1)
    if not _is_retry(recording, located.position + 1, located):
        raise Refused("the exchange is an error already, and has no reply for a retry to get")
    return recording


def _for_each_attempt(recording: Recording, located: LocatedExchange, reply: ErrorReply) -> Fault:
    later_urls = [stored.url for stored in recording.stored.exchanges[located.position + 1 :]]
    headers = lookup(located.stored.document, "request", "headers") or {}
    attempts = retries.count_attempts(reply, headers, may_exceed=located.stored.url not in later_urls)
    if attempts == 1 or not _plays_once(recording, located):
        return Fault(recording)
    repeated = writing.repeat(recording, located.position, attempts - 1)
    return Fault(repeated, (f"the error stands {attempts} times, since the SDK retries it",))
