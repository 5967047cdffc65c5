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
_TEMPORARY_PATH = FreshShape(
    "a temporary path", r"(?:/private)?(?:/var/folders|/tmp|[A-Z]:\\\S*?\\Temp)[/\\][\w./\\-]*\w"
)
_TEMPORARY_FOLDER = r"(?:(?:/private)?(?:/var/folders/[^/]+/[^/]+/T|/tmp)|[A-Z]:\\\S*?\\Temp)"  # of any system
_SLASH = r"[/\\]+"
_PYTESTS_FOLDER = rf"pytest-of-[\w.-]+{_SLASH}pytest-\d+(?:{_SLASH}popen-gw\d+)?"
_MADE_UP = re.compile(r"tmp.*|[^.]*\d[^.]*")  # a step of a path, unlike the name of a file that a test chose
_FIXED_WORD = re.compile(r"[a-zA-Z]*[-_.]?")
_WORDS_BEFORE = re.compile(r"(?:\w+[ :=]+){1,2}$")
_SHAPES = (
    _TEMPORARY_PATH,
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
            if _is_renewed(shape, old, new):
                found += [shape._replace(pattern=pattern) for pattern in _narrow(shape, old, new)]
            old, new = (re.sub(shape.pattern, "", text) for text in (old, new))  # a path may hold a UUID
    return list(dict.fromkeys(found))


def _narrow(shape: FreshShape, old: str, new: str) -> list[str]:
    """Return patterns that hide the values which changed, and as little else as they can."""
    before, after = list(re.finditer(shape.pattern, old)), list(re.finditer(shape.pattern, new))
    if len(before) != len(after):
        return [shape.pattern]
    changed = [(a, b) for a, b in zip(before, after, strict=True) if a[0] != b[0]]
    if shape is _TEMPORARY_PATH:
        return [_describe_changing_folder(a[0], b[0]) for a, b in changed]
    leads = [_WORDS_BEFORE.search(new[: b.start()][-40:]) for _, b in changed]
    if len(changed) == len(before) or not all(leads):
        return [shape.pattern]
    return [f"(?<={lead[0]}){shape.pattern}" for lead in leads if lead]  # others of its shape stay the same


def _describe_changing_folder(old: str, new: str) -> str:
    """Return a pattern for the start of two temporary paths, up to the last step that is made up anew on each run."""
    start = _TEMPORARY_FOLDER
    if all(re.match(start + _SLASH + _PYTESTS_FOLDER, path) for path in (old, new)):
        start += _SLASH + _PYTESTS_FOLDER
    old_steps, new_steps = (re.split(_SLASH, re.sub(f"^{start}", "", path))[1:] for path in (old, new))
    steps, needed = [], 0
    for a, b in zip(old_steps, new_steps, strict=False):
        steps.append(re.escape(a) if a == b else _describe_step(a, b))
        is_first_change = not needed and start == _TEMPORARY_FOLDER
        if a != b and (is_first_change or (_MADE_UP.fullmatch(a) and _MADE_UP.fullmatch(b))):
            needed = len(steps)
    pattern = _SLASH.join([start, *steps[:needed]])
    return pattern if re.match(pattern, old) and re.match(pattern, new) else _TEMPORARY_PATH.pattern


def _describe_step(old: str, new: str) -> str:
    start = ""
    for word in re.split(r"(?<=[-_.])|(?<=^tmp)", old)[:-1]:
        if not _FIXED_WORD.fullmatch(word) or not new.startswith(start + word):
            break
        start += word
    is_ending_alike = old.removeprefix(start).partition(".")[2] == new.removeprefix(start).partition(".")[2]
    return start.replace(".", r"\.") + (r"[\w-]+" if is_ending_alike else r"[\w.-]*\w")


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
