"""Sums up the changes of usage, headers and providers' extras. A re-recording changes some in nearly every pair."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from reccli.meaning.differences import Difference
from reccli.output.blocks import Inline, Recorded, Sentence
from reccli.output.change_text import format_path, format_value
from reccli.output.screen import abridge
from reccli.plurals import counted
from reccli.wire.patches import children

_MOST_NAMED = 6
_LONGEST_VALUE = 40
_LABELS = {"usage": "usage", "response_headers": "response headers", "echo": "echoed settings", "recorder": "recorder"}
_COUNTS = ("input", "output", "reasoning", "cost")
_OTHERS = "providers' extras"


@dataclass
class _Field:
    """The changes of one field, over all pairs."""

    changes: list[Difference] = field(default_factory=list)
    pairs: set[int] = field(default_factory=set)


def summarise(by_pair: Sequence[Sequence[Difference]]) -> list[Sentence]:
    """Return a sentence for each kind of extra, which names the fields that changed most often."""
    kinds: dict[str, dict[str, _Field]] = {label: {} for label in (*_LABELS.values(), _OTHERS)}
    for number, changes in enumerate(by_pair):
        for change in changes:
            label, name = _classify(change)
            found = kinds[label].setdefault(name, _Field())
            found.changes.append(change)
            found.pairs.add(number)
    sentences = [_sentence(label, fields) for label, fields in kinds.items() if fields]
    count = sum(map(len, by_pair))
    return [*sentences, Sentence([f"--full lists {counted(count, 'such change')}."], "dim")]


def _classify(change: Difference) -> tuple[str, str]:
    """Return the kind of a change, and the name of its field within that kind."""
    top, _, name = re.sub(r"\[\d+\]", "[*]", format_path(_narrowed(change))).partition(".")
    if top == "rest" and name.startswith("usage."):
        return _LABELS["usage"], name.removeprefix("usage.")
    return _LABELS.get(str(change.location[0]), _OTHERS), name or top


def _narrowed(change: Difference) -> Difference:
    """Return a change of a new or lost object under the path of its only field, which says more than its own."""
    location, value = change.location, change.b if change.only == "b" else change.a
    while change.only and isinstance(value, dict | list) and len(value) == 1:
        [(key, value)] = children(value)
        location = (*location, key)
    return replace(change, location=location)


def _sentence(label: str, fields: dict[str, _Field]) -> Sentence:
    pairs = set().union(*(each.pairs for each in fields.values()))
    names = sorted(fields, key=lambda name: (name not in _COUNTS, -len(fields[name].pairs)))
    parts: list[Inline] = [f"{label}, in {counted(len(pairs), 'pair')}: "]
    for number, name in enumerate(names[:_MOST_NAMED]):
        parts += [
            "; " if number else "",
            Recorded(name),
            " ",
            *_describe(fields[name].changes, totals=label == "usage"),
        ]
    if len(names) > _MOST_NAMED:
        parts.append(f"; and {len(names) - _MOST_NAMED:,} more")
    return Sentence(parts)


def _describe(changes: Sequence[Difference], *, totals: bool) -> list[Inline]:
    if totals and _are_numbers(changes):
        old, new = sum(change.a for change in changes), sum(change.b for change in changes)
        return [f"{_number(old)} → {_number(new)}"]
    if all(change.only == "a" for change in changes):
        return ["is gone"]
    if all(change.only == "b" for change in changes):
        return ["is new"]
    values = {(format_value(change.a), format_value(change.b), change.only) for change in changes}
    if len(values) > 1:
        return [f"changes in {len(values):,} ways"]
    old_text, new_text, _ = values.pop()
    return [Recorded(abridge(old_text, _LONGEST_VALUE)), " → ", Recorded(abridge(new_text, _LONGEST_VALUE))]


def _are_numbers(changes: Sequence[Difference]) -> bool:
    return all(type(change.a) in (int, float) and type(change.b) in (int, float) for change in changes)


def _number(value: float) -> str:
    return f"{value:,}" if isinstance(value, int) else f"{value:.3g}"
