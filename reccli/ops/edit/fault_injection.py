"""`edit --cut-after` and `--error`: make a recorded call fail, so that a test can check how that is handled."""

import re

from reccli import dialects
from reccli.errors import ReccliError, Refused, about
from reccli.plurals import counted
from reccli.recording import writing
from reccli.recording.exchanges import LocatedExchange
from reccli.recording.reading import Recording
from reccli.wire.patches import REMOVE, Edit, Put, gather, lookup

_BODY = ("response", "body")
_EVENT_END = re.compile(rb"\r\n\r\n|\n\n|\r\r")


def make_fail(recording: Recording, number: int | None, *, cut_after: int | None, status: int | None) -> Recording:
    located = recording.pick_one(number)
    if status is not None:
        return _with_error(recording, located, status)
    return _cut(recording, located, cut_after or 0)


def _cut(recording: Recording, located: LocatedExchange, count: int) -> Recording:
    frames = located.stored.response
    with about(recording.file):
        if not located.exchange.streamed:
            raise ReccliError("this reply is no stream")
        if not 0 < count < len(frames.events):
            raise ReccliError(f"the stream has {counted(len(frames.events), 'chunk')}", "Keep some, but not all.")
    stored = lookup(located.stored.document, *_BODY)
    edits: list[Edit]
    if frames.framing == "sse" and frames.data:  # its end marker must go too
        start, end = frames.starts[count - 1], frames.starts[count]
        blank_line = _EVENT_END.search(frames.data, start, end)
        edits = [(_BODY, Put(stored[:count], frames.data[: blank_line.end() if blank_line else end]))]
    else:
        first = int(located.stored.locate(count)[len(_BODY)])
        edits = [((*_BODY, index), REMOVE) for index in range(first, len(stored))]
    return writing.rewrite(recording, {located.position: gather(edits)})


def _with_error(recording: Recording, located: LocatedExchange, status: int) -> Recording:
    with about(recording.file):
        if not 400 <= status <= 599:
            raise ReccliError(f"{status} is no error", "Give a status from 400 to 599.")
        body, headers = dialects.error_reply(located.dialect, located.stored.url, status)
        edits = recording.container.error_edits(located.stored.document, status, body, headers)
        rewritten = writing.rewrite(recording, {located.position: gather(edits)})
        if not rewritten.exchanges[located.exchange.number].error:
            raise Refused("the error would not read back as one", writing.UNTOUCHED)
    return rewritten
