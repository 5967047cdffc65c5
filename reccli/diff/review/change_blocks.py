"""Builds the blocks for a pair's changes and for its divergence, which every format shows."""

import re
from collections.abc import Sequence

from reccli.diff.review import change_kinds, phrases
from reccli.diff.review.arrangement import Part, SharedChange
from reccli.meaning.compare import Comparison
from reccli.meaning.differences import Difference
from reccli.meaning.divergence import Divergence
from reccli.output import words
from reccli.output.blocks import Block, Change, ChangeKind, Changes, Fields, Heading, Inline, Recorded, Sentence
from reccli.output.change_text import format_path, format_value
from reccli.plurals import counted

_MOST_CHANGES = 12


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


def describe_pair(comparison: Comparison, notes: Sequence[str] = (), *, full: bool = False) -> list[Block]:
    """Return a pair's name with its changes, or with the first few of them."""
    names: list[Inline] = [Recorded(words.short_hashes(phrases.name(phrases.newest_side(comparison))))]
    if test := phrases.test_name(comparison):
        names = [Recorded(test), " ", *names]
    if len(comparison.sides) == 1:
        names = [f"{comparison.status} ", *names]
    listed = comparison.changes if full else phrases.shortlist(comparison.changes)[0][:_MOST_CHANGES]
    if not listed and not notes:
        return [Sentence(names)]
    more = len(comparison.changes) - len(listed)
    omitted = f"and {more:,} more (--full)" if more else ""
    return [Sentence(names), Changes(describe_changes(listed, comparison), notes, omitted, full)]


def describe_part(part: Part, *, full: bool = False) -> list[list[Block]]:
    """Return the blocks of each shared change, and then those of each pair."""
    items: list[list[Block]] = []
    for shared in part.shared:
        items.append([Changes([describe_shared_change(shared)], omitted=f"in {phrases.places(shared.pairs)}")])
    return items + [describe_pair(entry.comparison, phrases.notes(entry), full=full) for entry in part.rest]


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
