"""`set` and `unset`: change what a JSONPath selects."""

from functools import reduce
from typing import NamedTuple

from reccli.files.save import Change
from reccli.model import Json
from reccli.ops import jsonpath
from reccli.ops.edit import changes
from reccli.plurals import counted
from reccli.recording import writing
from reccli.recording.reading import Recording
from reccli.wire.patches import REMOVE, Edit, Put, gather


class Outcome(NamedTuple):
    matches: int
    changes: list[Change]


def set_values(expression: str, value: Json, create: bool, recording: Recording) -> Outcome:
    edits = []
    for document in recording.documents:
        found: list[Edit] = [(location, Put(value)) for location in jsonpath.locations(expression, document)]
        for location, nesting in jsonpath.missing_keys(expression, document) if create else ():
            found.append((location, Put(reduce(lambda inner, key: {key: inner}, reversed(nesting), value))))
        edits.append(found)
    return _outcome(recording, edits)


def unset_values(expression: str, recording: Recording) -> Outcome:
    locations = (jsonpath.locations(expression, document) for document in recording.documents)
    return _outcome(recording, [[(location, REMOVE) for location in found] for found in locations])


def _outcome(recording: Recording, edits: list[list[Edit]]) -> Outcome:
    rewritten = writing.rewrite(recording, dict(enumerate(map(gather, edits))))
    count = sum(map(len, edits))
    if rewritten is recording:
        return Outcome(count, [])
    old_problems = {problem.code for exchange in recording.exchanges for problem in exchange.problems}
    new_problems = [problem for exchange in rewritten.exchanges for problem in exchange.problems]
    notes = [counted(count, "match", "matches")]
    notes += [f"now {problem.message}" for problem in new_problems if problem.code not in old_problems][:1]
    return Outcome(count, changes.planned(recording, rewritten, notes))
