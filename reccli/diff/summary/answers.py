"""Decides whether two replies give the same answer, however it is spelled."""

import math
import operator
from collections.abc import Sequence

from reccli.meaning.exchange_meaning import meaning
from reccli.model import Choice, Exchange, Json
from reccli.output import labels
from reccli.wire import json_text

LEAST_COSINE = 0.99


def has_answer(exchange: Exchange) -> bool:
    if exchange.error:
        return False
    if exchange.kind in ("completion", "unknown"):
        return any(each.text.strip() or each.refusal or each.tool_calls or each.media for each in exchange.choices)
    return bool(exchange.choices or exchange.summary)


def find_difference(a: Exchange, b: Exchange) -> str | None:
    """Return how two answers differ, or None if they agree. Embeddings go by `list_cosines` instead."""
    if len(a.choices) != len(b.choices):
        return "they have different numbers of choices"
    if not a.choices:
        is_same = _is_same_value(meaning(a, {}).get("result"), meaning(b, {}).get("result"))
        return None if is_same else "the results differ"
    return next(filter(None, map(_compare_choices, a.choices, b.choices)), None)


def _compare_choices(a: Choice, b: Choice) -> str | None:
    if not _make_the_same_calls(a, b):
        return "the tool calls differ"
    if not _is_same_text(labels.answer(a), labels.answer(b)) or a.refusal.strip() != b.refusal.strip():
        return "the text differs"
    return None if a.media == b.media else "the media differ"


def _make_the_same_calls(a: Choice, b: Choice) -> bool:
    """Compare tool calls by value. Those of one reply run side by side, so their order means nothing."""
    left = list(b.tool_calls)
    for call in a.tool_calls:
        for position, other in enumerate(left):
            if call.name == other.name and _is_same_value(call.arguments, other.arguments):
                del left[position]
                break
        else:
            return False
    return not left


def _is_same_text(a: str, b: str) -> bool:
    a, b = a.strip(), b.strip()
    if a == b:
        return True
    value = json_text.parse_or_keep(a)
    if value is a:
        return False
    other = json_text.parse_or_keep(b)
    return other is not b and _is_same_value(value, other)


def _is_same_value(a: Json, b: Json) -> bool:
    """Compare as JSON does, where 1 is 1.0 but is not true."""
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(_is_same_value(a[key], b[key]) for key in a)
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(_is_same_value, a, b))
    return bool(a == b) and isinstance(a, bool) == isinstance(b, bool)


def list_cosines(a: Exchange, b: Exchange) -> list[float]:
    """Return the cosine of each pair of embeddings. It is 0 for a vector that has no like partner."""
    first = a.summary.value if a.summary else []
    second = b.summary.value if b.summary else []
    return [*map(_cosine, first, second), *[0.0] * abs(len(first) - len(second))]


def _cosine(a: Sequence[float], b: Sequence[float]) -> float:
    lengths = math.hypot(*a) * math.hypot(*b)
    if len(a) != len(b) or not 0 < lengths < math.inf:
        return 0.0
    return min(1.0, float(sum(map(operator.mul, a, b))) / lengths)
