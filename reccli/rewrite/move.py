"""Plans `mv`, which moves every recording of a test, a class or a module to its new name, or else moves none."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from reccli.containers.protocol import NameState, Relocation, Renewal
from reccli.errors import Refused
from reccli.evidence.runs import Runs
from reccli.evidence.source import quotes
from reccli.evidence.source.owned_files import OwnedFiles
from reccli.evidence.source.quotes import Quote
from reccli.model import Json
from reccli.model.changes import Create, FileChange, Rename, Replace, destination, fingerprint
from reccli.model.node_ids import Move, NodeId
from reccli.project.source_tree import Project
from reccli.recording import writing
from reccli.recording.reading import Recording
from reccli.rewrite import everywhere
from reccli.rewrite.split_text import dropped_note
from reccli.wire.patches import Edit, Put, gather, strings
from reccli.wire.splices import splice


@dataclass(frozen=True)
class RelocatedFile:
    """The planned change of a file that stores its test's id."""

    change: FileChange
    test_id: str
    keeps_a_wrong_name: bool


@dataclass(frozen=True)
class SharedCall:
    """A recorded tool call of another test, which the moved test may make too."""

    folder: str


@dataclass
class MovePlan:
    changes: list[FileChange] = field(default_factory=list)
    refusals: list[Refused] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def relocate(move: Move, recording: Recording) -> RelocatedFile | SharedCall | None:
    if not recording.test_id:
        return None
    if new := move.applied_to(recording.test_id):
        relocation = recording.container.file_naming.relocation(
            recording.file, recording.documents[0], recording.test_id, new
        )
        return _relocated(recording, relocation) if relocation else None
    if recording.ownership().shared and recording.exchanges[0].kind == "tool-result":
        return SharedCall(os.path.dirname(recording.file))
    return None


def _relocated(recording: Recording, relocation: Relocation) -> RelocatedFile:
    def in_strings(document: Json, _: object) -> Iterator[Edit]:
        for location, text in strings(document):
            if splices := relocation.shift_ids(text):
                yield location, Put(splice(text, splices))
        yield from relocation.edits

    path, container = recording.file, recording.container
    replacement = everywhere.plan_replacement(recording, relocation.shift_ids, in_strings)
    moved = writing.rewrite(recording, replacement.patches)
    name = container.file_naming.name_after(path, recording.documents[0], moved.documents[0])
    if name and (new_ids := container.file_naming.normalize(name, moved.documents[0], Renewal.OWN_IDS)):
        moved = writing.rewrite(moved, {0: gather(new_ids)})
    is_wrong = not name and recording.naming is not None and recording.naming.state is not NameState.NOT_A_KEY
    new_path = os.path.join(relocation.folder, name or os.path.basename(path))
    before, notes = fingerprint(recording.data), tuple(dropped_note(replacement.dropped_tokens))

    change: FileChange = Rename(path, before, new_path, moved.data, notes)
    if os.path.normpath(new_path) == os.path.normpath(path):
        change = Replace(path, before, moved.data, notes)
    elif recording.ownership().shared and name == os.path.basename(path):  # other tests go on looking for it here
        change = Create(path, before, new_path, moved.data, notes)
    return RelocatedFile(change, recording.test_id or "", is_wrong)


def plan(
    move: Move,
    found: Sequence[RelocatedFile | SharedCall],
    by_path: OwnedFiles,
    runs: Runs,
    *,
    force: bool,
) -> MovePlan:
    """Combine the moves into one plan, with a refusal for each obstacle.

    With `force`, an obstacle is only a warning.
    """
    project = runs.project
    carried = [each for each in found if isinstance(each, RelocatedFile)]
    planned = MovePlan([*_changes(carried, project), *by_path.renames])
    obstacles = dict(by_path.obstacles)
    obstacles |= _find_unmovable(carried, runs.is_live)
    if planned.changes:
        obstacles |= _find_quoting_files(move, carried, by_path, project)
    _add_obstacles(planned, obstacles, found, force=force)
    return planned


def plan_copy(found: Sequence[RelocatedFile | SharedCall], by_path: OwnedFiles, runs: Runs, *, force: bool) -> MovePlan:
    """Plan a new file for each one that a move would rename. The new test finds the others where they are."""
    carried = [each for each in found if isinstance(each, RelocatedFile)]
    obstacles = by_path.obstacles | _find_unmovable(carried, runs.is_live)
    findable = [each for each in carried if not each.keeps_a_wrong_name]
    planned = MovePlan()
    for change in [*_changes(findable, runs.project), *by_path.renames]:
        if isinstance(change, Create):
            planned.changes.append(change)
        elif isinstance(change, Rename):
            content = change.content or runs.project.read(Path(os.path.abspath(change.path)))
            if content is None:
                raise Refused("it cannot be read", file=change.path)
            planned.changes.append(Create(change.path, change.fingerprint, change.new_path, content, change.notes))
    _add_obstacles(planned, obstacles, found, force=force)
    return planned


def _add_obstacles(
    planned: MovePlan, obstacles: dict[str, str], found: Sequence[RelocatedFile | SharedCall], *, force: bool
) -> None:
    for path, why in obstacles.items():
        if force:
            planned.warnings.append(f"{path}: {why}")
        else:
            planned.refusals.append(Refused(why, file=path))
    carried = [each for each in found if isinstance(each, RelocatedFile)]
    for folder in sorted({each.folder for each in found if isinstance(each, SharedCall)} & _folders_left(carried)):
        planned.warnings.append(f"{folder}: other tests' tool calls stay behind; copy any that this test makes too")


def _changes(carried: Sequence[RelocatedFile], project: Project) -> Iterator[FileChange]:
    for each in carried:
        if not (isinstance(each.change, Create) and project.exists(each.change.new_path)):  # it is there already
            yield each.change


def _find_unmovable(
    carried: Sequence[RelocatedFile], is_live: Callable[[str, str | None], bool | None]
) -> dict[str, str]:
    found = {}
    for each in carried:
        if not each.keeps_a_wrong_name:
            continue
        path = each.change.path
        live = is_live(path, each.test_id)
        if live:
            found[path] = "its test reads it, but its name is not its request's key, so it must be recorded again"
        elif live is None:
            found[path] = "its name is not its request's key, so its new one is unknown; --trace shows if it is read"
    return found


def list_quotes(move: Move, found: Sequence[RelocatedFile | SharedCall], by_path: OwnedFiles) -> dict[Quote, str]:
    """Return the mentions that a move would outdate, each with what is said of a file that has it."""
    carried = [each for each in found if isinstance(each, RelocatedFile)]
    if not carried and not by_path.renames:
        return {}
    old = NodeId.parse(move.old)
    by_id = {quotes.quote_test(old, whole=True)} if old.file.endswith(".py") else set()
    by_name = set(by_path.quotes)
    for each in carried:
        if not old.file.endswith(".py"):
            by_id.add(quotes.quote_test(NodeId.parse(each.test_id), whole=True))
        if isinstance(each.change, Rename):
            by_name.update(quotes.quote_hashed_name(each.change.path))
    return dict.fromkeys(by_name, "it names a file that would move") | dict.fromkeys(by_id, "it quotes the old test id")


def _find_quoting_files(
    move: Move, carried: Sequence[RelocatedFile], by_path: OwnedFiles, project: Project
) -> dict[str, str]:
    wanted = list_quotes(move, carried, by_path)
    moving = {os.path.abspath(each.change.path) for each in carried}
    found = {}
    for quote, files in quotes.search(project, wanted, in_recordings=bool(carried)).items():
        for file in files:
            if str(file) not in moving:
                found[os.path.relpath(file)] = wanted[quote]
    return found


def _folders_left(carried: Sequence[RelocatedFile]) -> set[str]:
    left = set()
    for each in carried:
        folder = os.path.dirname(each.change.path)
        if os.path.dirname(destination(each.change) or each.change.path) != folder:
            left.add(folder)
    return left
