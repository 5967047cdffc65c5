"""Parses TOML as plain data, and patches it in place with tomlkit, which keeps the layout."""

import copy
import json
import re
import tomllib
from contextlib import suppress
from typing import Any

from reccli.errors import MEND_THE_LINE, Damaged
from reccli.model import Json
from reccli.wire.escapes import respell
from reccli.wire.patches import REMOVE, Patch, Put, Repeat, apply

_ESCAPE = re.compile(r"(\\u\w{4}|\\U\w{8}|\\[ \t]*\r?\n\s*|\\.)")


def parse(text: str) -> Json:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise Damaged(f"broken TOML: {error}", MEND_THE_LINE) from None


def patch_text(text: str, patch: Patch) -> str:
    import tomlkit

    document = tomlkit.parse(text)
    _patch(document, patch)
    return tomlkit.dumps(document)


def _patch(table: Any, patch: Any) -> None:
    for key, change in sorted(patch.items(), reverse=True):  # a removal shifts the items after it
        is_there = key < len(table) if isinstance(key, int) else key in table
        if change is REMOVE:
            del table[key]
        elif isinstance(change, Repeat):
            for _ in range(change.copies):
                table.insert(key + 1, copy.deepcopy(table[key]))
        elif isinstance(change, dict) and is_there:
            _patch(table[key], change)
        elif isinstance(key, int) and not is_there:
            table.append(apply({}, change))
        elif is_there and isinstance(table[key], str) and isinstance(change, Put) and isinstance(change.value, str):
            table[key] = _respelled(table[key].as_string(), change.value)
        else:
            table[key] = apply({}, change)


def _respelled(source: str, new: str) -> Any:
    """Return a string with a new value, in its own quotes and escapes if those can hold the value."""
    import tomlkit

    quote = source[:3] if source[:3] in ('"""', "'''") else source[0]
    opening = quote + "\n" if source.startswith(quote + "\n") else quote  # that line break is not part of the value
    inner = source[len(opening) : -len(quote)]
    if quote[0] == "'":
        spelling = opening + new + quote
    else:
        spelling = opening + respell(inner, new, _ESCAPE, _unescape, _escape) + quote
    with suppress(tomllib.TOMLDecodeError):
        if tomllib.loads(f"value = {spelling}") == {"value": new}:
            return tomlkit.value(spelling)
    return new


def _unescape(run: str) -> str:
    return str(parse(f'value = """{run}"""')["value"])


def _escape(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]
