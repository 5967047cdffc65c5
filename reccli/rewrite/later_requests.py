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
from reccli.wire import json_text
from reccli.wire.nodes import Node
from reccli.wire.patches import Edit, Put, gather, lookup, strings
from reccli.wire.splices import differences, recut

_DISTINCTIVE = 12  # a text this long is not in another request by chance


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
        if any(message.role == "assistant" for message in messages) or _has_the_text(stored.request, choice):
            return True
    return False


def _has_the_text(request: Json, choice: Choice) -> bool:
    said = choice.text.strip()
    return len(said) >= _DISTINCTIVE and any(said in text for _, text in strings(request))


def plan_revision(revision: Revision, conversation: Conversation, output: str | None = None) -> RevisionPlan:
    """Plan the changes for an edited reply and for the later requests that quote it.

    With an `output`, the conversation must be one file.
    """
    planned = RevisionPlan()
    if conversation.damaged:
        planned.warnings.append(f"{conversation.damaged.file} cannot be read, and may be a later turn")
    for recording in conversation.recordings:
        patches = {}
        for later in turns.list_turns(Conversation.from_recording(recording)):
            if edits := list(_in_request(revision, later)):
                patches[later.located.position] = gather(edits)
            elif _mentions(revision, later):
                place = f"{recording.file}, exchange {later.exchange.number}"
                planned.warnings.append(
                    f"{place} has the old reply inside another message; `reccli replace` can change it"
                )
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


def _mentions(revision: Revision, later: Turn) -> bool:
    if revision.old.text.strip() == revision.new.text.strip() or later.located is revision.turn.located:
        return False
    return later.may_follow(revision.turn) and _has_the_text(later.exchange.request.body, revision.old)


def _in_request(revision: Revision, later: Turn) -> Iterator[Edit]:
    messages = later.find_answer(revision.turn)
    yield from _in_text(revision.old.text, revision.new.text, messages)
    for old, new in zip(revision.old.tool_calls, revision.new.tool_calls, strict=True):
        if old == new:
            continue
        for message in messages:
            for quoted in message.tool_calls:
                if turns.is_same_call(quoted, old) and (quoted.id == old.id or not quoted.id or not old.id):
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
