"""`set` and `unset`: change what a JSONPath selects."""

from dataclasses import dataclass

from reccli.model.changes import FileChange
from reccli.plurals import counted
from reccli.recording import replay, writing
from reccli.recording.reading import Recording
from reccli.rewrite import planning, setting
from reccli.wire import jsonpath
from reccli.wire.patches import REMOVE, Edit, Put, gather


@dataclass(frozen=True)
class JsonPathPlan:
    matches: int
    changes: list[FileChange]


def set_values(expression: str, text: str, create: bool, number: int | None, recording: Recording) -> JsonPathPlan:
    edits = {
        position: setting.list_edits(expression, text, document, create=create)
        for position, document in recording.documents_of(number).items()
    }
    is_kept = setting.holds_json(text) and any(put == Put(text) for found in edits.values() for _, put in found)
    return _plan(recording, edits, ["kept as a string of JSON"] if is_kept else [])


def unset_values(expression: str, number: int | None, recording: Recording) -> JsonPathPlan:
    edits: dict[int, list[Edit]] = {}
    for position, document in recording.documents_of(number).items():
        edits[position] = [(location, REMOVE) for location in jsonpath.locations(expression, document)]
    return _plan(recording, edits, [])


def _plan(recording: Recording, edits: dict[int, list[Edit]], remarks: list[str]) -> JsonPathPlan:
    rewritten = writing.rewrite(recording, {position: gather(found) for position, found in edits.items()})
    count = sum(map(len, edits.values()))
    if rewritten is recording:
        return JsonPathPlan(count, [])
    notes = [counted(count, "match", "matches"), *remarks]
    for code, message in _problems(rewritten).items():
        if code not in _problems(recording):
            notes.append(f"now {message}")
    return JsonPathPlan(count, planning.plan_edit(recording, rewritten, notes))


def _problems(recording: Recording) -> dict[str, str]:
    """Return the message of the first problem of each kind in a recording."""
    found: dict[str, str] = {}
    for located in recording.located:
        for problem in located.exchange.problems:
            found.setdefault(problem.code, problem.message)
        if trouble := replay.find_replay_problem(recording, located):
            found.setdefault("replay", trouble)
    return found
