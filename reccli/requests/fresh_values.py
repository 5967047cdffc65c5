"""Recognises values that are new on every run, which no recording can hold."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from reccli.meaning.masks import Masks
from reccli.model import Json
from reccli.requests.changes import RequestChange
from reccli.wire.patches import strings


class FreshShape(NamedTuple):
    name: str
    pattern: str  # to paste into the `mask` setting
    date_forms: Sequence[str] = ()  # if given, the new value must spell today in one of these ways


_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
_SHAPES = (
    FreshShape("a temporary path", r"(?:/private)?(?:/var/folders|/tmp|[A-Z]:\\\S*?\\Temp)[/\\][\w./\\-]*\w"),
    FreshShape("a UUID", "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"),
    FreshShape("today's date", r"\d{4}-\d\d-\d\d(?:[T ]\d\d:[\d:.]*\d(?:Z|[+-]\d\d:?\d\d)?)?", ("{0:%Y-%m-%d}",)),
    FreshShape(
        "today's date",
        rf"(?:[A-Z][a-z]+day,? )?(?:{_MONTH} \d\d?,?|\d\d? {_MONTH},?) \d{{4}}",
        (r"{0:%b}[a-z]* 0?{0.day},? {0.year}", r"\b0?{0.day} {0:%b}[a-z]*,? {0.year}"),
    ),
    FreshShape("a local port", r"(?:127\.0\.0\.1|localhost):\d{5}"),
)


def as_masks(shapes: Sequence[FreshShape] = _SHAPES) -> Masks:
    return Masks(tuple(re.compile(shape.pattern) for shape in shapes))


def find_fresh_values(changes: Sequence[RequestChange]) -> list[FreshShape]:
    """Return the shapes of which a change puts one value in place of another."""
    found: list[FreshShape] = []
    for change in changes:
        if change.only:
            continue
        old, new = _as_text(change.a), _as_text(change.b)
        for shape in _SHAPES:
            if shape not in found and _is_renewed(shape, old, new):
                found.append(shape)
            old, new = (re.sub(shape.pattern, "", text) for text in (old, new))  # a path may hold a UUID
    return found


def _as_text(value: Json) -> str:
    return "\n".join(text for _, text in strings([value]))


def _is_renewed(shape: FreshShape, old: str, new: str) -> bool:
    before, after = set(re.findall(shape.pattern, old)), set(re.findall(shape.pattern, new))
    if not before - after or not after - before:
        return False
    if not shape.date_forms:
        return True
    days = [date.today() + timedelta(offset) for offset in (-1, 0, 1)]  # the tests may use another time zone
    return any(
        re.search(form.format(day), value) for form in shape.date_forms for day in days for value in after - before
    )
