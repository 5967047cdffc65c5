"""Plans `edit`, which changes one reply and the later requests that quote it."""

from functools import partial

from reccli.files import save, turn_groups
from reccli.model import Choice
from reccli.model.changes import FileChange
from reccli.ops.edit import carry
from reccli.ops.edit.carry import Revision
from reccli.recording.conversations import Conversation
from reccli.recording.reading import Recording
from reccli.workspace import Workspace


def load_for_editing(workspace: Workspace, name: str, *, in_place: bool) -> Recording:
    """Read a recording, and refuse now if it could not be saved, before the user has typed a new reply."""
    recording = workspace.load(name)
    if in_place:
        save.check_editable(recording.file)
    recording.check_writable()
    return recording


def load_later_turns(recording: Recording, reply: Choice) -> Conversation:
    """Return the recording together with those other files of its test that may quote the reply."""
    return turn_groups.load_around(recording, partial(carry.may_quote, reply))


def plan_revision(
    workspace: Workspace, revision: Revision, conversation: Conversation, output: str | None
) -> list[FileChange]:
    planned = carry.carried(revision, conversation, output)
    for warning in planned.warnings:
        workspace.reporter.warn(warning)
    return planned.changes
