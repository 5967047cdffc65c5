"""Turns one difference between two values into text or JSON, for `diff`, `why` and `serve`."""

from reccli.dialects.common import media
from reccli.meaning.differences import Difference
from reccli.model import Json
from reccli.wire import json_text, jsonpath


def format_path(change: Difference) -> str:
    return jsonpath.expression_for(change.location).removeprefix("$.")


def format_value(item: Json) -> str:
    if isinstance(item, dict) and item.keys() == {"name", "arguments"}:
        return f"{item['name']}({json_text.readable(item['arguments'])})"
    if isinstance(item, dict) and isinstance(item.get("tool_calls"), list) and "text" in item:  # a message or a choice
        parts = [item["text"], *map(format_value, item["tool_calls"])]
        text = " ".join(str(part) for part in parts if part) or "(no text)"
        if "role" in item:
            return f"{item['role']}: {text}"
        return text
    return json_text.readable(media.abridged(item))


def cut_around_difference(a: str, b: str, longest: int) -> tuple[str, str]:
    """Return two texts cut to a length, in such a way that their first difference is still in view."""
    from rapidfuzz.distance import Prefix

    start = Prefix.similarity(a, b) - longest // 4
    if start > 0 and max(len(a), len(b)) > longest:
        a, b = "…" + a[start:], "…" + b[start:]
    return _at_most(a, longest), _at_most(b, longest)


def _at_most(text: str, longest: int) -> str:
    if len(text) <= longest:
        return text
    return text[:longest] + "…"


def as_json(difference: Difference) -> Json:
    return {"path": format_path(difference), "a": difference.a, "b": difference.b, **(difference.measures or {})}
