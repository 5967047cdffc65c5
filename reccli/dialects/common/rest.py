"""Gathers the rest of a response: every value that no dialect read, and that none lists as volatile.

A stream's events are merged into one tree, which must not depend on where the chunks were cut. So an item is placed by
its own index rather than by its place in a chunk, a repeated value counts once, and pieces of text are joined.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from reccli.dialects.common import logprobs
from reccli.dialects.common.builders import Logprobs
from reccli.dialects.common.fields_read import FieldsRead
from reccli.dialects.common.volatile import Noise
from reccli.model import Json, Location, Rest
from reccli.wire.patches import children

_INDEX_KEYS = ("index", "output_index", "content_index", "summary_index", "contentBlockIndex")
_LAYOUT_KEYS = frozenset(("type", "object", "role", "event_type", "annotation_index", *_INDEX_KEYS))
_END_FLAGS = frozenset(("done", "stop", "finished", "is_finished"))
_KEEP_ALIVES = ("ping", "keepalive")
_ECHO = "echo"
_LONGEST_LIST = 10_000


class _Place(NamedTuple):
    path: Location
    listed: dict[str, Any]  # the dialect's paths from here on
    leaves: dict[Location, list[Json]]  # where values found here go
    in_delta: bool = False


def gather(
    events: Sequence[Json], volatile: Mapping[str, Noise], echoed: Iterable[str], read: FieldsRead, *, streamed: bool
) -> Rest:
    return _Gatherer(read, streamed=streamed).gather(events, _as_tree({**dict.fromkeys(echoed, _ECHO), **volatile}))


def _as_tree(paths: Mapping[str, Json]) -> dict[str, Any]:
    tree: dict[str, Any] = {}
    for path, mark in paths.items():
        *steps, last = path.split(".")
        branch = tree
        for step in steps:
            branch = branch.setdefault(step, {})
        branch[last] = mark
    return tree


class _Gatherer:
    def __init__(self, read: FieldsRead, *, streamed: bool) -> None:
        self.read = read
        self.streamed = streamed
        self.rest = Rest()
        self.fields: dict[Location, list[Json]] = {}
        self.echoes: dict[Location, list[Json]] = {}
        self.layout: dict[Location, list[Json]] = {}
        self.pieces: set[Location] = set()

    def gather(self, events: Sequence[Json], listed: dict[str, Any]) -> Rest:
        for number, event in enumerate(events):
            if isinstance(event, dict) and len(event) == 1 and event.get("type") in _KEEP_ALIVES:
                continue
            path: Location = () if self.streamed or len(events) == 1 else ("items", number)
            if not isinstance(event, dict):
                self._keep(event, _Place((*path, "body"), {}, self.fields, in_delta=True))
            elif not self.read.holds([event], 0):
                self._visit(event, _Place(path, listed, self.fields))
        fields = {}
        for path, values in self.fields.items():
            value = self._merged(path, values)
            if not self._is_in_the_model(value):
                fields[path] = value
        self.rest.fields = _nested(fields)
        self.rest.echoes = _nested({path: self._merged(path, values) for path, values in self.echoes.items()})
        self.rest.layout = _nested({path: _one_or_all(values) for path, values in self.layout.items()})
        self.rest.token_details = _token_details(self.read.logprobs, self.read.repeated_logprobs)
        self._set_aside(Noise.ID, self.read.call_ids)
        return self.rest

    def _visit(self, value: Json, place: _Place) -> None:
        if isinstance(value, dict):
            self._visit_object(value, place)
        elif isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
            self._visit_list(value, place)
        else:
            self._keep(value, place)

    def _visit_object(self, value: dict[str, Json], place: _Place) -> None:
        path, index_key = place.path, self._index_key(value)
        if index_key:
            path = (*(path or ["blocks"]), value[index_key])
        for key, item in value.items():
            if item is None or item in ("", [], {}) or self.read.holds(value, key):
                continue
            listed = place.listed.get(key) or place.listed.get("*") or {}
            if isinstance(listed, Noise):
                self._set_aside(listed, item)
            elif listed is _ECHO:
                self._visit(item, _Place((key,), {}, self.echoes))
            elif place.leaves is self.fields and _is_layout(key, item):
                self._keep_layout((*path, key), item)
            else:
                self._visit(item, _Place((*path, key), listed, place.leaves, place.in_delta or key == "delta"))

    def _visit_list(self, items: list[Json], place: _Place) -> None:
        listed = place.listed.get("*", {})
        is_a_slice = self.streamed and (place.in_delta or place.path[-1:] == ("parts",))  # of one long list
        for position, item in enumerate(items):
            if self.read.holds(items, position):
                continue
            path = place.path
            if not is_a_slice and not self._index_key(item):
                path = (*path, position)
            self._visit(item, _Place(path, listed, place.leaves, place.in_delta))

    def _index_key(self, value: Json) -> str | None:
        if self.streamed and isinstance(value, dict):
            for key in _INDEX_KEYS:
                if type(value.get(key)) is int:
                    return key
        return None

    def _keep(self, value: Json, place: _Place) -> None:
        if value is None:
            return
        place.leaves.setdefault(place.path, []).append(value)
        if place.in_delta:
            self.pieces.add(place.path)

    def _keep_layout(self, path: Location, value: Json) -> None:
        if value is False:  # a stream of one chunk has no flag that says "not yet"
            return
        values = self.layout.setdefault(path, [])
        if value is True or value not in values:
            values.append(value)

    def _set_aside(self, noise: Noise, value: Json) -> None:
        values = self.rest.volatile.setdefault(noise.word, [])
        if value and values[-1:] != [value]:
            values.append(value)

    def _merged(self, path: Location, values: list[Json]) -> Json:
        changes = [next(run) for _, run in groupby(values, repr)]
        if len(changes) == 1:
            return changes[0]
        if path in self.pieces and all(isinstance(value, str) for value in values):
            return "".join(values)
        if all(isinstance(value, list) for value in values):
            return [item for value in values for item in value]
        if _is_running_count(path, changes):
            return changes[-1]
        unread = [value for value in changes if not self._is_in_the_model(value)]
        return _one_or_all(unread or changes[:1])

    def _is_in_the_model(self, value: Json) -> bool:
        return type(value) is str and value in self.read.words


def _one_or_all(values: list[Json]) -> Json:
    if len(values) == 1:
        return values[0]
    return values


def _is_layout(key: str, value: Json) -> bool:
    if key in _END_FLAGS:
        return isinstance(value, bool)
    return key in _LAYOUT_KEYS and isinstance(value, str | int)


def _is_running_count(path: Location, values: list[Json]) -> bool:
    if not any("usage" in str(step) for step in path) or not all(type(value) in (int, float) for value in values):
        return False
    return all(earlier < later for earlier, later in pairwise(values))


def _nested(leaves: dict[Location, Json]) -> dict[str, Json]:
    tree: dict[Json, Json] = {}
    for path, value in leaves.items():
        _plant(tree, path, value)
    return {str(key): _with_lists(branch) for key, branch in tree.items()}


def _with_lists(tree: Json) -> Json:
    """Turn each dict with integer keys back into a list.

    An item with nothing left keeps its place as an empty object.
    """
    if not isinstance(tree, dict):
        return tree
    if all(type(key) is int and 0 <= key < _LONGEST_LIST for key in tree):
        return [_with_lists(tree[index]) if index in tree else {} for index in range(max(tree, default=-1) + 1)]
    return {str(key): _with_lists(branch) for key, branch in tree.items()}


def _plant(tree: dict[Json, Json], path: Location, value: Json) -> None:
    """Put a value into the tree at a path.

    If a key holds a value in one event and an object in another, the value goes under an empty key.
    """
    for step in path[:-1]:
        branch = tree.setdefault(step, {})
        if not isinstance(branch, dict):
            branch = tree[step] = {"": branch}
        tree = branch
    if isinstance(tree.get(path[-1]), dict):
        tree[path[-1]][""] = value
    else:
        tree[path[-1]] = value


def _token_details(groups: list[Logprobs], repeated: list[Logprobs]) -> dict[Json, Json]:
    """Return what logprobs hold besides text and numbers, such as each token's bytes or id, as a list for each key."""
    details: dict[Json, Json] = {}
    for group in (*groups, *repeated):
        _add_details(group.field.value, group.field.key, details, is_read=True)
    for group in repeated:
        for token in group.tokens:
            details.setdefault("restated", []).append([token.text, token.logprob, *map(list, token.top)])
    return details


def _add_details(value: Json, key: str, details: dict[Json, Json], *, is_read: bool) -> None:
    if not isinstance(value, dict | list):
        if value is not None and not is_read:
            details.setdefault(key, []).append(value)
        return
    for step, child in children(value):
        is_alternative = key == "top_logprobs" and type(child) is float  # in a mapping from token to logprob
        if isinstance(step, int) or is_alternative:
            _add_details(child, key, details, is_read=is_read)
        else:
            _add_details(child, step, details, is_read=step in logprobs.KEYS_READ)
