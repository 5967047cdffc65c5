"""`set` and `unset`: change what a JSONPath selects."""

from dataclasses import dataclass

from reccli.model import Json
from reccli.model.changes import FileChange
from reccli.plurals import counted
from reccli.recording import replay, writing
from reccli.recording.reading import Recording
from reccli.rewrite import planning
from reccli.wire import json_text, jsonpath
from reccli.wire.patches import REMOVE, Edit, Put, gather, lookup


@dataclass(frozen=True)
class JsonPathPlan:
    matches: int
    changes: list[FileChange]


def set_values(expression: str, text: str, create: bool, number: int | None, recording: Recording) -> JsonPathPlan:
    value = json_text.parse_or_keep(text)
    edits: dict[int, list[Edit]] = {}
    notes = []
    for position, document in recording.documents_of(number).items():
        edits[position] = []
        for location in jsonpath.locations(expression, document):
            is_json_text = isinstance(value, dict | list) and _holds_json(lookup(document, *location))
            edits[position].append((location, Put(text if is_json_text else value)))
            if is_json_text:
                notes = ["kept as a string of JSON"]
        if create:
            for location, keys in jsonpath.missing_keys(expression, document):
                edits[position].append((location, Put(_nested(keys, value))))
    return _plan(recording, edits, notes)


def _holds_json(value: Json) -> bool:
    """Tell whether a value is a string of JSON, as a tool call's arguments often are."""
    return isinstance(value, str) and isinstance(json_text.parse_or_keep(value), dict | list)


def _nested(keys: list[str], value: Json) -> Json:
    for key in reversed(keys):
        value = {key: value}
    return value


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
