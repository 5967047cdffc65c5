"""Works out the edits that put a value where a JSONPath points, for `set` and `rerun --set`."""

from reccli.model import Json
from reccli.wire import json_text, jsonpath
from reccli.wire.patches import Edit, Put, lookup


def list_edits(expression: str, text: str, document: Json, *, create: bool) -> list[Edit]:
    """Return the edits that set a value, which is `text` as JSON if it is that. A string of JSON stays a string."""
    value = json_text.parse_or_keep(text)
    edits: list[Edit] = []
    for location in jsonpath.locations(expression, document):
        is_json_text = isinstance(value, dict | list) and holds_json(lookup(document, *location))
        edits.append((location, Put(text if is_json_text else value)))
    if create:
        edits += [(at, Put(_nested(keys, value))) for at, keys in jsonpath.missing_keys(expression, document)]
    return edits


def holds_json(value: Json) -> bool:
    """Tell whether a value is a string of JSON, as a tool call's arguments often are."""
    return isinstance(value, str) and isinstance(json_text.parse_or_keep(value), dict | list)


def _nested(keys: list[str], value: Json) -> Json:
    for key in reversed(keys):
        value = {key: value}
    return value
