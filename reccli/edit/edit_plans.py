"""Plans `edit` and `drop`, the edits of one recording that other files may have a part in."""

import os
from collections.abc import Collection
from functools import partial

from reccli.evidence.source import quotes
from reccli.model import Choice
from reccli.model.changes import FileChange
from reccli.project import save, turn_groups
from reccli.project.paths import relative
from reccli.project.workspace import Workspace
from reccli.recording.reading import Recording
from reccli.recording.turns import Conversation
from reccli.rewrite import drop, later_requests
from reccli.rewrite.later_requests import Revision


def load_for_editing(workspace: Workspace, name: str, *, in_place: bool) -> Recording:
    """Read a recording, and refuse now if it could not be saved, before the user has typed a new reply."""
    recording = workspace.load(name)
    if in_place:
        save.check_editable(recording.file)
    recording.check_writable()
    return recording


def load_later_turns(recording: Recording, reply: Choice) -> Conversation:
    """Return the recording together with those other files of its test that may quote the reply."""
    return turn_groups.load_around(recording, partial(later_requests.may_quote, reply))


def plan_revision(
    workspace: Workspace, revision: Revision, conversation: Conversation, output: str | None
) -> list[FileChange]:
    planned = later_requests.plan_revision(revision, conversation, output)
    for warning in planned.warnings:
        workspace.reporter.warn(warning)
    return planned.changes


def plan_drop(workspace: Workspace, name: str, numbers: Collection[int]) -> list[FileChange]:
    """Plan taking exchanges out of a recording. Their body files go too, unless any other file names them."""
    recording = workspace.load(name)
    change, bodies = drop.drop(recording, numbers)
    planned: list[FileChange] = [change]
    for body in bodies:
        if other := _find_other_mention(workspace, body.path, recording):
            workspace.reporter.note(f"{body.path} stays, as {other} names it too")
        else:
            planned.append(body)
    return planned


def _find_other_mention(workspace: Workspace, body: str, recording: Recording) -> str | None:
    """Return another recording, or a file of the project's code, that has a body file's name in it."""
    quote = quotes.quote_file_name(os.path.basename(body))
    in_code = quotes.search(workspace.project, [quote]).get(quote, [])
    for file in [*workspace.body_files.find_mentions(body), *map(str, in_code)]:
        if os.path.realpath(file) != os.path.realpath(recording.file):
            return relative(file)
    return None
