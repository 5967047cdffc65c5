"""Shows how a request differs from its nearest recording, for `why` and `serve`."""

from reccli.meaning import word_changes
from reccli.model import Json
from reccli.output import change_text, words
from reccli.output.screen import Screen
from reccli.plurals import counted
from reccli.requests.changes import RequestChange
from reccli.requests.explanation import Explanation
from reccli.requests.nearest import RecordedTurn
from reccli.wire import json_text

_MOST_CHANGES = 5
_LONGEST_VALUE = 140
_CONTEXT = 30  # characters of unchanged text on each side of a rewording


def changes(screen: Screen, explained: Explanation, *, full: bool) -> None:
    shown = explained.changes if full else explained.changes[:_MOST_CHANGES]
    for change in shown:
        _change(screen, change, full=full)
    if len(shown) < len(explained.changes):
        screen.line((f"    … {counted(len(explained.changes) - len(shown), 'more change')} (--full)", "dim"))


def _change(screen: Screen, change: RequestChange, *, full: bool) -> None:
    old, new = change_text.format_value(change.a), change_text.format_value(change.b)
    if not full and max(len(old), len(new)) > _LONGEST_VALUE:
        old, new = _shortened(old, new)
    if change.only != "b":
        screen.paragraph([f"{change.field}: ", (old, "red")], ("    - ", "red"))
    if change.only != "a":
        screen.paragraph([f"{change.field}: ", (new, "green")], ("    + ", "green"))


def _shortened(old: str, new: str) -> tuple[str, str]:
    """Return two texts without most of what they share, so that each of their differences stays in view."""
    stretches = word_changes.stretches(old, new)
    old = new = ""
    for number, stretch in enumerate(stretches):
        common = stretch.common
        head = common[:_CONTEXT] if number else ""
        tail = common[-_CONTEXT:] if number < len(stretches) - 1 else ""
        if len(common) > len(head + tail) + 1:
            common = f"{head}…{tail}"
        old, new = old + common + stretch.removed, new + common + stretch.added
    return change_text.cut_around_difference(old, new, 2 * _LONGEST_VALUE)


def label(turn: RecordedTurn) -> str:
    return words.label(turn.recording.file, turn.exchange.number, len(turn.recording.located))


def _place(turn: RecordedTurn) -> Json:
    return {"file": turn.recording.file, "exchange": turn.exchange.number}


def as_json(explained: Explanation) -> Json:
    advice = explained.advice
    row = {
        "test_id": explained.sent.test_id,
        "status": explained.sent.status,
        "passed": explained.has_passed,
        "nearest": explained.nearest and _place(explained.nearest),
        "equally_near": list(map(_place, explained.rivals)),
        "changes": [change_text.as_json(change) | {"field": change.field} for change in explained.changes],
        "cause": explained.cause,
        "remedy": advice.remedy.value,
        "reason": advice.reason or None,
        "can_force": advice.can_force,
        "not_checked": advice.doubts,
        "mask": [shape.pattern for shape in explained.fresh or ()],
        "renamed_tools": dict(advice.renamed_tools),
    }
    return json_text.finite(row)
