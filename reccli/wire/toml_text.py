"""Parses TOML as plain data, and patches it in place with tomlkit, which keeps the layout."""

import copy
import tomllib
from typing import Any

from reccli.errors import MEND_THE_LINE, Damaged
from reccli.model import Json
from reccli.wire.patches import REMOVE, Patch, Repeat, apply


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
        else:
            table[key] = apply({}, change)
