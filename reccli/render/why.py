"""Prints the reports of `why` and `adopt`, grouped by cause."""

import shlex
from collections import Counter
from collections.abc import Sequence

from reccli.model import Json
from reccli.model.sent import DRIFT, MISS
from reccli.ops.requests import adopt
from reccli.ops.requests.adopt import Remedy
from reccli.ops.requests.changes import RequestChange
from reccli.ops.requests.nearest import RecordedTurn
from reccli.ops.requests.why import Explanation
from reccli.plurals import counted
from reccli.render import words
from reccli.render.diff import json_lines, phrases
from reccli.render.screen import Screen
from reccli.wire import json_text

_EXAMPLES = 2
_MOST_CHANGES = 5
_LONGEST_VALUE = 140


def report(screen: Screen, explained: Sequence[Explanation], traces: Sequence[str], *, full: bool) -> None:
    groups: dict[tuple[str, str, Remedy, str], list[Explanation]] = {}
    for each in explained:
        groups.setdefault((each.sent.status, each.cause, *adopt.choose_remedy(each)), []).append(each)
    for number, key in enumerate(sorted(groups, key=lambda key: (key[0] != MISS, -len(groups[key])))):
        (_, cause, remedy, reason), group = key, groups[key]
        if number:
            screen.line()
        screen.paragraph([(amount(group), "bold"), f": {cause}"], "")
        shown = group if full else group[:_EXAMPLES]
        for each in shown:
            _request(screen, each, full=full)
        if len(shown) < len(group):
            screen.line((f"  … and {len(group) - len(shown):,} more (--full)", "dim"))
        if remedy is Remedy.RECORD:
            because = f": {reason}" if group[0].can_be_compared else ""  # otherwise the cause says it all
            screen.paragraph([(f"Only a new recording mends this{because}.", "yellow")])
        elif traces:
            screen.line(("  " + _command(remedy, traces, cause if len(groups) > 1 else None), "cyan"))


def amount(group: Sequence[Explanation]) -> str:
    statuses = Counter(each.sent.status for each in group)
    parts = []
    if statuses[MISS]:
        parts.append(counted(statuses[MISS], "miss", "misses"))
    if statuses[DRIFT]:
        parts.append(counted(statuses[DRIFT], "drifted request"))
    if tests := {each.sent.test_id for each in group if each.sent.test_id}:
        return f"{' and '.join(parts)} in {counted(len(tests), 'test')}"
    return " and ".join(parts)


def _command(remedy: Remedy, traces: Sequence[str], cause: str | None) -> str:
    arguments = ["reccli", *remedy.value.split()]
    for file in traces:
        arguments += ["--trace", file]
    if cause:
        arguments += ["--cause", cause.replace("`", "")]
    return shlex.join(arguments)


def _request(screen: Screen, explained: Explanation, *, full: bool) -> None:
    if explained.sent.test_id:
        screen.paragraph([explained.sent.test_id], "  ", "    ")
    if explained.nearest is None:
        sent = explained.sent
        last = explained.live.messages[-1]["text"] if explained.live.messages else ""
        facts = filter(None, [sent.method, sent.url, explained.live.model, last and words.quoted(last[:60])])
        screen.paragraph([(" ".join(facts), "dim")], "    ")
        return
    screen.line((f"    {_label(explained.nearest)}", "dim"))
    for rival in explained.rivals:
        screen.line((f"    {_label(rival)} is just as near", "dim"))
    shown = explained.changes if full else explained.changes[:_MOST_CHANGES]
    for change in shown:
        _change(screen, change, full=full)
    if len(shown) < len(explained.changes):
        screen.line((f"    … {counted(len(explained.changes) - len(shown), 'more change')} (--full)", "dim"))


def _change(screen: Screen, change: RequestChange, *, full: bool) -> None:
    path = change.field
    old, new = phrases.value(change.a), phrases.value(change.b)
    if not full:
        old, new = phrases.around_the_difference(old, new, _LONGEST_VALUE)
    if change.only != "b":
        screen.paragraph([f"{path}: ", (old, "red")], ("    - ", "red"))
    if change.only != "a":
        screen.paragraph([f"{path}: ", (new, "green")], ("    + ", "green"))


def _label(turn: RecordedTurn) -> str:
    return words.label(turn.recording.file, turn.located.exchange.number, len(turn.recording.located))


def _place(turn: RecordedTurn) -> Json:
    return {"file": turn.recording.file, "exchange": turn.located.exchange.number}


def as_json(explained: Explanation) -> Json:
    remedy, reason = adopt.choose_remedy(explained)
    row = {
        "test_id": explained.sent.test_id,
        "status": explained.sent.status,
        "nearest": explained.nearest and _place(explained.nearest),
        "equally_near": list(map(_place, explained.rivals)),
        "changes": [json_lines.change(change) | {"field": change.field} for change in explained.changes],
        "cause": explained.cause,
        "remedy": remedy.value,
        "reason": reason or None,
    }
    return json_text.finite(row)


def left(pairs: Sequence[tuple[Explanation, str]]) -> list[str]:
    by_reason: dict[str, list[Explanation]] = {}
    for explained, reason in pairs:
        by_reason.setdefault(reason, []).append(explained)
    return [f"left {amount(group)}: {reason}" for reason, group in by_reason.items()]
