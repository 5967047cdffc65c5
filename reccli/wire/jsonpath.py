"""Finds values by JSONPath, using jsonpath-ng.

That library's `update()` corrupts data, so changes are made by location instead.
"""

import json
import re
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from reccli.errors import ReccliError
from reccli.model import Json, Location
from reccli.wire.patches import lookup

_QUOTED = r"""(=~\s*)?(["'])((?:\\.|(?!\2).)*)\2"""
_ESCAPE = r"(?:\\u[0-9a-fA-F]{4})+|\\."
_PLACES_NAMED = 4
_PLAIN_KEY = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)


class Match(NamedTuple):
    location: Location | None  # None for a computed value, such as `len`
    value: Json


@cache
def parse(expression: str) -> Any:
    from jsonpath_ng.exceptions import JSONPathError
    from jsonpath_ng.ext.parser import parse as parse_extended

    try:
        return parse_extended(re.sub(_QUOTED, _with_escapes_read, expression))
    except (JSONPathError, ValueError, re.error) as error:
        hint = "Keys with unusual characters need brackets, as in $['a b']."
        raise ReccliError(f"bad JSONPath `{expression}`: {str(error).strip().rstrip('!')}", hint) from None


def _with_escapes_read(quoted: re.Match[str]) -> str:
    """Return a quoted key with its escapes resolved.

    jsonpath-ng only drops the backslash, so that `'\n'` would select the key `n`.
    """

    def read(escape: re.Match[str]) -> str:
        if escape[0][1] in "\\'\"":
            return escape[0]
        if quoted[1]:  # a regular expression keeps its backslashes
            return escape[0].replace("\\", "\\\\")
        if escape[0][1] in "bfnrtu":
            return str(json.loads(f'"{escape[0]}"')).replace("\\", "\\\\")
        return escape[0]

    return f"{quoted[1] or ''}{quoted[2]}{re.sub(_ESCAPE, read, quoted[3])}{quoted[2]}"


def find(expression: str, document: Json) -> list[Match]:
    return _find(parse(expression), document)


def _find(parsed: Any, document: Json) -> list[Match]:
    try:
        found = parsed.find(document)
    except (TypeError, ValueError, ArithmeticError, NotImplementedError) as error:
        raise ReccliError(f"the JSONPath cannot be applied: {error}") from None
    return [Match(_location(datum, document), datum.value) for datum in found]


def _location(datum: Any, document: Json) -> Location | None:
    keys, value = [], datum.value
    while datum.context is not None:
        step = getattr(datum.path, "fields", None) or getattr(datum.path, "indices", None)
        if step:
            keys.append(step[0] % len(datum.context.value) if isinstance(step[0], int) else step[0])
        datum = datum.context
    location = tuple(reversed(keys))
    if datum.value is document and lookup(document, *location) is value:
        return location
    return None


def locations(expression: str, document: Json) -> list[Location]:
    found = [match.location for match in find(expression, document)]
    if None in found:
        raise ReccliError("the JSONPath computes a value that is stored nowhere", "Select stored values only.")
    return [location for location in dict.fromkeys(found) if location is not None]


def missing_keys(expression: str, document: Json) -> list[tuple[Location, list[str]]]:
    """Return the places where the keys that end an expression could be added.

    Each is a new key's location, with the keys to nest under it.
    """
    from jsonpath_ng import Child, Fields, Root

    parsed, keys = parse(expression), list[str]()
    while (last := parsed.right if isinstance(parsed, Child) else parsed) and isinstance(last, Fields):
        if len(last.fields) > 1 or last.fields[0] == "*":
            break
        keys.insert(0, last.fields[0])
        parsed = parsed.left if isinstance(parsed, Child) else Root()
    found = []
    for match in _find(parsed, document):
        location, value = match.location, match.value
        for depth, key in enumerate(keys):
            if location is None or not isinstance(value, dict):
                break
            if key not in value:
                found.append(((*location, *keys[: depth + 1]), keys[depth + 1 :]))
                break
            value = value[key]
    return found


def expression_for(location: Location) -> str:
    """Return a JSONPath that selects a location."""

    def step(key: str | int) -> str:
        if isinstance(key, str) and _PLAIN_KEY.fullmatch(key):
            return f".{key}"
        return f"[{json.dumps(key, ensure_ascii=False)}]"

    return "$" + "".join(map(step, location))


def name_places(locations: Iterable[Location]) -> str:
    """Return the first few of some locations as a list for the user to read. The items of a list count as one."""
    return name_first_few([general_path(location) for location in locations])


def general_path(location: Location) -> str:
    """Return the path of a location with `[*]` for each index, and without its `$.`."""
    return re.sub(r"\[\d+\]", "[*]", expression_for(location)).removeprefix("$.")


def name_first_few(places: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(places))
    named = ", ".join(distinct[:_PLACES_NAMED])
    if len(distinct) > _PLACES_NAMED:
        return f"{named} and {len(distinct) - _PLACES_NAMED} more places"
    return named
