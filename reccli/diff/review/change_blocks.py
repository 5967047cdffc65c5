"""Builds the blocks for a pair's changes and for its divergence, which every format shows."""

import re
from collections.abc import Sequence

from reccli.diff.review import change_kinds, phrases
from reccli.diff.review.arrangement import SharedChange
from reccli.meaning.compare import Comparison
from reccli.meaning.differences import Difference
from reccli.meaning.divergence import Divergence
from reccli.output import words
from reccli.output.blocks import Block, Change, ChangeKind, Fields, Heading
from reccli.output.change_text import format_path, format_value
from reccli.plurals import counted


def describe_changes(differences: Sequence[Difference], comparison: Comparison) -> list[Change]:
    """Return some changes of a pair. Their titles leave out `choices[0].` if there is only one choice."""
    has_one_choice = all(len(side.exchange.choices) == 1 for side in comparison.sides)
    prefix = "choices[0]." if has_one_choice else ""
    return [_describe(format_path(each).removeprefix(prefix), each) for each in differences]


def describe_shared_change(shared: SharedChange) -> Change:
    path = format_path(shared.change).removeprefix("choices[0].")
    any_index = re.sub(r"\[\d+\]", "[*]", path)
    example = ", as the first has it" if shared.varies else ""
    return _describe(f"{counted(len(shared.pairs), 'pair')}: {any_index}{example}", shared.change)


def _describe(title: str, difference: Difference) -> Change:
    if change_kinds.is_text(difference):
        old, new = difference.a, difference.b
    else:
        old = None if difference.only == "b" else format_value(difference.a)
        new = None if difference.only == "a" else format_value(difference.b)
    return Change(title, old, new, _kind(difference), _measures(difference), _other_positions(difference))


def _kind(difference: Difference) -> ChangeKind:
    if change_kinds.is_text(difference):
        return "excerpt" if isinstance(difference, change_kinds.Hunk) else "text"
    return "minor value" if change_kinds.is_minor(difference) else "value"


def _measures(difference: Difference) -> str:
    """Return a change's measures in words, such as the cosine similarity of two vectors."""
    figures = []
    for key, number in (difference.measures or {}).items():
        if key != "positions":
            figures.append(f"{key.replace('_', ' ')} {words.decimal(number, 6)}")
    return ", ".join(figures)


def _other_positions(difference: Difference) -> str:
    count = int((difference.measures or {}).get("positions") or 1)
    if count == 1:
        return ""
    return f" (and at {counted(count - 1, 'more token')})"


def describe_divergence(found: Divergence) -> list[Block]:
    heading = Heading(f"{counted(found.positions, 'position')} with the same context")
    return [heading, Fields(phrases.divergence_rows(found))]
