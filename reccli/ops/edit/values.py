"""`set` and `unset`: change what a JSONPath selects."""

from dataclasses import dataclass

from reccli.model import Json
from reccli.model.changes import FileChange
from reccli.ops import jsonpath
from reccli.ops.edit import changes
from reccli.plurals import counted
from reccli.recording import replay, writing
from reccli.recording.reading import Recording
from reccli.wire.patches import REMOVE, Edit, Put, gather


@dataclass(frozen=True)
class Outcome:
    matches: int
    changes: list[FileChange]


def set_values(expression: str, value: Json, create: bool, recording: Recording) -> Outcome:
    edits = []
    for document in recording.documents:
        found: list[Edit] = [(location, Put(value)) for location in jsonpath.locations(expression, document)]
        if create:
            for location, keys in jsonpath.missing_keys(expression, document):
                found.append((location, Put(_nested(keys, value))))
        edits.append(found)
    return _outcome(recording, edits)


def _nested(keys: list[str], value: Json) -> Json:
    for key in reversed(keys):
        value = {key: value}
    return value


def unset_values(expression: str, recording: Recording) -> Outcome:
    edits: list[list[Edit]] = []
    for document in recording.documents:
        edits.append([(location, REMOVE) for location in jsonpath.locations(expression, document)])
    return _outcome(recording, edits)


def _outcome(recording: Recording, edits: list[list[Edit]]) -> Outcome:
    rewritten = writing.rewrite(recording, dict(enumerate(map(gather, edits))))
    count = sum(map(len, edits))
    if rewritten is recording:
        return Outcome(count, [])
    notes = [counted(count, "match", "matches")]
    old_problems = _problems(recording)
    for code, message in _problems(rewritten).items():
        if code not in old_problems:
            notes.append(f"now {message}")
    return Outcome(count, changes.planned(recording, rewritten, notes))


def _problems(recording: Recording) -> dict[str, str]:
    """The first of each kind."""
    found: dict[str, str] = {}
    for located in recording.located:
        for problem in located.exchange.problems:
            found.setdefault(problem.code, problem.message)
        if trouble := replay.trouble(recording, located):
            found.setdefault("replay", trouble)
    return found
