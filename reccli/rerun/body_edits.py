"""Reads `--set` and `--unset`, and makes those changes in a request's body."""

import hashlib
import re
from collections.abc import Iterable, Sequence

from reccli.errors import ReccliError
from reccli.model import Json
from reccli.model.origin import BodyEdit
from reccli.rewrite import setting
from reccli.wire import json_text, jsonpath
from reccli.wire.patches import REMOVE, Edit, apply, gather

_WAY_TO_THE_BODY = re.compile(r"^(?:\$\.)?request\.body(?=[.\[]|$)")  # as `set` and `get` spell a path


def read_options(to_set: Iterable[tuple[str, str]], to_unset: Iterable[str]) -> tuple[BodyEdit, ...]:
    """Return the edits in the order in which they apply. Removals come first, so that they undo no `--set`."""
    edits = [BodyEdit(_read_path(path)) for path in sorted(set(to_unset))]
    for path, text in to_set:
        spelled = json_text.readable(json_text.parse_or_keep(text), sort_keys=True)
        checksum = hashlib.sha256(spelled.encode("utf-8", "surrogatepass")).hexdigest()[:6]
        edits.append(BodyEdit(_read_path(path), checksum, text))
    return tuple(edits)


def _read_path(given: str) -> str:
    path = _WAY_TO_THE_BODY.sub("$", given)
    if () in jsonpath.locations(path, {}):
        raise ReccliError(f"{given} is the whole body", "Name a field of it, such as $.temperature.")
    return path


def apply_all(edits: Sequence[BodyEdit], body: dict[str, Json]) -> tuple[dict[str, Json], frozenset[BodyEdit]]:
    """Return the changed body, and the edits that found a place in it."""
    placed = set()
    for edit in edits:
        found: list[Edit]
        if edit.checksum is None:
            found = [(location, REMOVE) for location in jsonpath.locations(edit.path, body)]
        else:
            found = setting.list_edits(edit.path, edit.text, body, create=True)
        if found:
            body = apply(body, gather(found))
            placed.add(edit)
    return body, frozenset(placed)


def describe(edit: BodyEdit) -> str:
    return f"--unset {edit.path}" if edit.checksum is None else f"--set {edit.path} (value {edit.checksum})"
