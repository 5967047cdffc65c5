"""Carries a changed reply into the later requests that quote it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from reccli import dialects
from reccli.model import Choice, Json, Location, Message, ToolCall, ToolResult
from reccli.model.changes import FileChange
from reccli.recording import turns, writing
from reccli.recording.reading import Recording
from reccli.recording.turns import Conversation, Turn
from reccli.rewrite import planning
from reccli.rewrite.quotes import Quotes, may_hold
from reccli.wire import json_text
from reccli.wire.nodes import Node
from reccli.wire.patches import Edit, Put, gather, lookup
from reccli.wire.splices import differences, recut


@dataclass(frozen=True)
class Revision:
    """One choice of a turn, before and after an edit."""

    turn: Turn
    rewritten: Recording
    old: Choice
    new: Choice
    arguments: str | None = None  # a changed call's, as the user spelled them
    notes: Sequence[str] = ()


@dataclass
class RevisionPlan:
    changes: list[FileChange] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def may_quote(choice: Choice, recording: Recording) -> bool:
    """Tell whether any request of a recording could quote a reply.

    Only requests are read, so that a long reply is not parsed for nothing.
    """
    for stored in recording.stored.exchanges:
        messages = dialects.read_prompt(Node(stored.request), stored.url).messages
        if any(message.role == "assistant" for message in messages) or may_hold(stored.request, choice):
            return True
    return False


def plan_revision(revision: Revision, conversation: Conversation, output: str | None = None) -> RevisionPlan:
    """Plan the changes for an edited reply and for the later requests that quote it.

    With an `output`, the conversation must be one file.
    """
    planned = RevisionPlan()
    if conversation.damaged:
        planned.warnings.append(f"{conversation.damaged.file} cannot be read, and may be a later turn")
    quotes = Quotes(revision.turn, revision.old, conversation)
    for recording in conversation.recordings:
        patches = {}
        for later in turns.list_turns(Conversation.from_recording(recording)):
            edits = list(_in_request(revision, quotes, later))
            if edits:
                patches[later.located.position] = gather(edits)
            if left := quotes.describe_left(later, revision.new, {location for location, _ in edits}):
                planned.warnings.append(f"{recording.file}, exchange {later.exchange.number} {left}")
        is_edited = recording is revision.turn.recording
        rewritten = writing.rewrite(revision.rewritten if is_edited else recording, patches)
        notes = list(revision.notes) if is_edited else []
        if patches:
            notes.append("carried into a later request")
        if output:
            planned.changes += planning.plan_variant(recording, rewritten, output, notes)
        else:
            planned.changes += planning.plan_edit(recording, rewritten, notes)
    return planned


def _in_request(revision: Revision, quotes: Quotes, later: Turn) -> Iterator[Edit]:
    yield from _in_text(revision.old.text, revision.new.text, quotes.find_answer(later))
    for number, quoted in quotes.find_calls(later):
        old, new = revision.old.tool_calls[number], revision.new.tool_calls[number]
        if old != new:
            yield from _in_call(quoted, old, new, revision.arguments, later)


def _in_text(old: str, new: str, messages: Sequence[Message]) -> Iterator[Edit]:
    parts = []
    for message in messages:
        parts += turns.own_text(message)
    pieces = [part.text for part in parts]
    quoted = "".join(pieces)
    if old == new or not parts or quoted not in (old, old.strip()):
        return
    wanted = new if quoted == old else new.strip()
    for part, text in zip(parts, recut(pieces, differences(quoted, wanted)), strict=True):
        if text != part.text:
            yield part.location, Put(text)


def _in_call(quoted: ToolCall, old: ToolCall, new: ToolCall, spelled: str | None, later: Turn) -> Iterator[Edit]:
    document = later.located.stored.document
    if old.arguments != new.arguments:
        value: Json = new.arguments
        if isinstance(lookup(document, *quoted.location), str):
            value = spelled or json_text.readable(value)
        yield quoted.location, Put(value)
    if old.name != new.name:
        for holder in (quoted.location[:-1], *_result_holders(quoted, later)):
            if lookup(document, *holder, "name") == old.name:
                yield (*holder, "name"), Put(new.name)


def _result_holders(call: ToolCall, later: Turn) -> Iterator[Location]:
    """Yield the location of each result of a tool call, since some APIs repeat the tool's name there."""
    for message in later.exchange.prompt.messages:
        for part in message.parts:
            if isinstance(part, ToolResult) and part.call_id == call.id:
                yield part.location[:-1]
