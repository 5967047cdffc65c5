"""Binds the values that a mask hides in a live request to the recorded values that they stand for."""

import json
import re
from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from reccli import patterns
from reccli.dialects.common import vocabulary
from reccli.meaning.masks import Masks
from reccli.model import Json, Location, Request
from reccli.requests import addresses
from reccli.wire import json_text
from reccli.wire.patches import lookup, strings
from reccli.wire.splices import Splice, splice

Hidden: TypeAlias = Mapping[Location, Sequence[str]]  # the values that are masked in each string of a request
Bindings: TypeAlias = Mapping[str, str]  # the live value of each recorded one

_SHORTEST_QUOTE = 3  # a shorter value is in a reply by chance
_PATH_STEP = re.compile(r"[^/\\\s]+")
_WORD = re.compile(r"[^\W_]+")
_NUMBER = re.compile(r"[0-9a-fA-F]+|[\W\d]+|[\dTZ]+")  # parts of ids and times, which agree by chance
_NEVER_ESCAPED = re.compile(r"[\w.-]+", re.ASCII)
_WORD_START, _WORD_END = r"(?:(?<![^\W_])|(?<=\\[nrt]))", r"(?![^\W_])"


class Pair(NamedTuple):
    recorded: str
    live: str


def find_hidden(masks: Masks, request: Request) -> Hidden:
    if not masks:
        return {}
    fields = {"url": addresses.without_origin(request.url or ""), "body": request.body}
    hidden: dict[Location, list[str]] = {}
    for location, text in strings(fields):
        for pattern in masks.patterns:
            spans = [(start, end) for start, end in patterns.spans(pattern, text) if end > start]
            if spans:
                hidden.setdefault(location, []).extend(text[start:end] for start, end in spans)
                text = splice(text, [(start, end, " ") for start, end in spans])
    for place in masks.locate_fields(fields):
        for location, text in strings([lookup(fields, *place)]):
            hidden.setdefault((*place, *location[1:]), [text])
    return hidden


def pair_up(recorded: Hidden, live: Hidden) -> list[Pair]:
    """Pair the hidden values of two requests that a mask makes equal."""
    pairs: list[Pair] = []
    for location in recorded:
        if location in live:
            pairs += map(Pair, recorded[location], live[location])
    # One client may send a text as a string, and another as a list of parts.
    for place in recorded.keys() - live.keys():
        for other in live.keys() - recorded.keys():
            if place[: len(other)] == other or other[: len(place)] == place:
                pairs += map(Pair, recorded[place], live[other])
    return pairs


def count_broken(pairs: Sequence[Pair], bound: Bindings, known: Container[str]) -> int:
    """Return how many live values already stand for another recorded value. `known` has all that are bound."""
    return sum(pair.live in known and bound.get(pair.recorded) != pair.live for pair in pairs)


def count_taken(pairs: Sequence[Pair], bound: Bindings) -> int:
    """Return how many recorded values already have another live value."""
    return sum(bound.get(pair.recorded, pair.live) != pair.live for pair in pairs)


def count_shared_names(pairs: Sequence[Pair]) -> int:
    """Return how many words and file names the paired values share. Two random values share none."""
    return sum(len(_list_names(pair.recorded) & _list_names(pair.live)) for pair in pairs)


def _list_names(value: str) -> set[str]:
    return {name for name in _PATH_STEP.findall(value) + _WORD.findall(value) if not _NUMBER.fullmatch(name)}


def with_folders(pairs: Sequence[Pair]) -> dict[str, str]:
    """Return the bindings that some pairs make. Two paths that end alike also bind the folders in which they differ."""
    bound = {}
    for recorded, live in pairs:
        old, new = re.split(r"(?=[/\\])", recorded), re.split(r"(?=[/\\])", live)
        while recorded != live and min(len(old), len(new)) > 1 and old[-1] == new[-1]:
            del old[-1], new[-1]
        bound["".join(old)] = "".join(new)
    return bound | dict(pairs)


def select_quoted(bound: Bindings, text: str) -> Bindings:
    """Return the bindings whose recorded value may be in a text. A long session has many, and a reply quotes few."""
    return {old: new for old, new in bound.items() if max(_NEVER_ESCAPED.findall(old), key=len, default="") in text}


class Substitutions:
    """Puts values in place of others, all in one pass, wherever one is quoted whole."""

    def __init__(self, new_by_old: Mapping[str, str]) -> None:
        self._plain = {old: new for old, new in new_by_old.items() if old != new and _can_be_quoted(old)}
        self._in_json = {old: _escape(new) for old, new in self._plain.items()}
        for old, new in self._plain.items():
            for spelling in (_escape(old), json.dumps(old)[1:-1], _escape(old).replace("/", "\\/")):
                self._in_json[spelling] = _escape(new)
        self._pattern = re.compile("|".join(map(_as_whole, sorted(self._in_json, key=len, reverse=True))))

    def __bool__(self) -> bool:
        return bool(self._plain)

    def find(self, text: str) -> list[Splice]:
        """Return the splices of a text. One that is JSON, as a tool call's arguments are, stays valid."""
        found = list(self._pattern.finditer(text)) if self else []
        is_json = bool(found) and isinstance(json_text.parse_or_keep(text), dict | list)
        new = self._in_json if is_json else self._in_json | self._plain
        return [(*each.span(), new[each[0]]) for each in found]

    def apply(self, value: Json) -> Json:
        if isinstance(value, dict):
            return {key: self.apply(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(self.apply, value))
        return splice(value, self.find(value)) if isinstance(value, str) else value


def _can_be_quoted(value: str) -> bool:
    return len(value) >= _SHORTEST_QUOTE and not vocabulary.is_api_name(value)


def _escape(text: str) -> str:
    return json_text.readable(text)[1:-1]


def _as_whole(value: str) -> str:
    start = _WORD_START if value[0].isalnum() else ""
    end = _WORD_END if value[-1].isalnum() else ""
    return start + re.escape(value) + end
