"""`edit --finish`: changes how a reply ended, in every field that says so."""

import copy
from collections.abc import Sequence
from dataclasses import replace

from reccli import dialects
from reccli.dialects.common.builders import ReplyBuilder
from reccli.errors import ReccliError, Refused, about
from reccli.model import Choice, Json
from reccli.recording import writing
from reccli.recording.exchanges import LocatedExchange
from reccli.recording.reading import Recording
from reccli.recording.turns import Turn
from reccli.rewrite.later_requests import Revision
from reccli.wire import sse
from reccli.wire.json_patch import refine
from reccli.wire.patches import Edit, Put, gather, lookup


def with_ending(turn: Turn, position: int, wanted: str) -> Revision:
    recording, located = turn.recording, turn.located
    with about(recording.file):
        events, reason = _write_into_copies(located, position, wanted)
        rewritten = _with_events(recording, located, events)
        if len(rewritten.located) != len(recording.located):
            raise Refused("the new ending would not read back as written", writing.UNTOUCHED)
        old, new = located.exchange.choices[position], rewritten.exchanges[located.exchange.number].choices[position]
        if new.finish_reason is None or _content(old) != _content(new):
            raise Refused("this reply has no field for its ending", "Add one with `reccli set --create`.")
    return Revision(turn, rewritten, old, new, notes=[f"it now ends with {reason}"])


def _content(choice: Choice) -> Choice:
    return replace(choice, finish_reason=None, notes=(), tokens=())


def _write_into_copies(located: LocatedExchange, position: int, wanted: str) -> tuple[Sequence[Json], str]:
    """Return a copy of the response's events that has the new ending, and the API's word for that ending."""
    if located.exchange.error or not located.dialect:
        raise Refused("this reply ends in an error", "Start from a recording of a whole reply.")
    frames = located.stored.response
    frames = frames._replace(value=copy.deepcopy(frames.value))  # so that the fields which are read lie in the copy
    own_events = [reply.events for reply in located.replies]
    replies = [reply for reply in dialects.assemble(located.dialect, frames) if reply.events in own_events]
    reply, number = _list_choices(replies)[position]
    choice = reply.choices[number]
    if located.exchange.streamed and not reply.complete:
        raise Refused("the stream is cut short, so it has no ending", "Start from a recording of a whole reply.")
    if choice.endings is None:
        raise Refused("this reply does not say how it ended", "`reccli set` changes other values.")
    reason = choice.endings.spell(wanted)
    if reason is None:
        raise ReccliError(f"this API has no ending {wanted!r}", f"Give one of {', '.join(choice.endings.words)}.")
    for field in choice.finish_fields:
        choice.endings.write(field, reason, frames.events)
    return frames.events, reason


def _list_choices(replies: Sequence[ReplyBuilder]) -> list[tuple[ReplyBuilder, int]]:
    choices = []
    for reply in replies:
        choices += [(reply, number) for number in sorted(reply.choices)]
    return choices


def _with_events(recording: Recording, located: LocatedExchange, events: Sequence[Json]) -> Recording:
    stored, edits, names = located.stored, list[Edit](), {}
    for number, (old, new) in enumerate(zip(stored.response.events, events, strict=True)):
        edits.append((stored.locate(number), refine(old, Put(new))))
        old_type, new_type = lookup(old, "type"), lookup(new, "type")
        if old_type != new_type:
            form = recording.container.message_form
            edits += form.event_type_edits(stored.document, stored.locate(number), old_type, new_type)
            if stored.response.names.get(number) == old_type:
                names[number] = new_type
    rewritten = writing.rewrite(recording, {located.position: gather(edits)})
    frames = rewritten.stored.exchanges[located.position].response
    if not names or not frames.data:
        return rewritten
    renamed = Put(frames.value, sse.rename_events(frames.data, names), is_exact=True)
    return writing.rewrite(rewritten, {located.position: {"response": {"body": renamed}}})
