"""Arranges comparisons for a reviewer, so that each change is read once.

The changes that several pairs share come first. The other changes follow by importance, each test's turns together.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from reccli.diff.review import change_kinds, hunks
from reccli.diff.review.quoted_replies import ChangedReplies
from reccli.meaning import word_changes
from reccli.meaning.compare import Comparison
from reccli.meaning.differences import Difference
from reccli.meaning.operands import DiffOperand
from reccli.wire import json_text

_SHORTEST_PHRASE = 8  # characters; a shorter change means something only with the words around it
_SHORT_VALUES = 80


@dataclass
class SharedChange:
    change: Difference  # as the first pair has it
    pairs: list[DiffOperand] = field(default_factory=list)  # the newer side of each
    varies: bool = False  # the text around the change is not the same in all of them


@dataclass
class Entry:
    """A comparison with only the changes that are its own."""

    comparison: Comparison
    quoting: list[Difference] = field(default_factory=list)  # changes of the prompt that earlier replies explain
    quoted: list[DiffOperand] = field(default_factory=list)  # those replies
    shared: int = 0  # how many of its changes other pairs have too


@dataclass(frozen=True)
class Review:
    shared: list[SharedChange]
    rest: list[Entry]
    only_shared: int = 0  # pairs that have no other change


def build_review(comparisons: Sequence[Comparison], *, fold: bool = True) -> Review:
    if not fold:
        return Review([], _in_order(list(map(Entry, comparisons))))
    replies = ChangedReplies(comparisons)
    entries = [_in_pieces(comparison, replies) for comparison in comparisons]
    keys = [list(map(_key, entry.comparison.changes)) for entry in entries]
    shared = _find_shared(entries, keys)
    rest = []
    for entry, its_keys in zip(entries, keys, strict=True):
        own = []
        for change, key in zip(entry.comparison.changes, its_keys, strict=True):
            if key not in shared:
                own.append(change)
        if own or entry.quoting or not entry.comparison.changes:
            rest.append(
                replace(entry, comparison=replace(entry.comparison, changes=own), shared=len(its_keys) - len(own))
            )
    return Review(_by_pairs(list(shared.values())), _in_order(rest), len(comparisons) - len(rest))


def _in_pieces(comparison: Comparison, replies: ChangedReplies) -> Entry:
    """Cut a comparison's changes into pieces, and set aside those that only quote an earlier reply."""
    own: list[Difference] = []
    entry = Entry(replace(comparison, changes=own))
    for change in comparison.changes:
        is_one_quote = replies.find_source(change, comparison)
        for piece in [change] if is_one_quote else hunks.cut(change):
            if source := replies.find_source(piece, comparison):
                entry.quoting.append(piece)
                entry.quoted.append(source)
            else:
                own.append(piece)
    return entry


def _key(change: Difference) -> str:
    """Return a key that is equal for the same change, at whatever index of a list and amid whatever text it is."""
    path = [step for step in change.location if isinstance(step, str)]
    if change_kinds.is_text(change):
        swaps = [(each.removed, each.added) for each in word_changes.stretches(change.a, change.b)[:-1]]
        if sum(len(removed + added) for removed, added in swaps) >= _SHORTEST_PHRASE:
            return json_text.readable([path, list(dict.fromkeys(swaps))])
    return json_text.readable([path, change.a, change.b, change.only], sort_keys=True)


def _find_shared(entries: Sequence[Entry], keys: Sequence[Sequence[str]]) -> dict[str, SharedChange]:
    found: dict[str, SharedChange] = {}
    for entry, its_keys in zip(entries, keys, strict=True):
        side = entry.comparison.sides[-1]
        for change, key in zip(entry.comparison.changes, its_keys, strict=True):
            if change_kinds.is_usage(change) or change.measures:  # such numbers are equal only by chance
                continue
            shared = found.setdefault(key, SharedChange(change))
            shared.varies |= change_kinds.is_text(change) and change.a != shared.change.a
            if not shared.pairs or shared.pairs[-1] is not side:
                shared.pairs.append(side)
    return {key: shared for key, shared in found.items() if len(shared.pairs) >= _fewest_pairs(shared.change)}


def _fewest_pairs(change: Difference) -> int:
    """Return how many pairs must have a change before it is taken out of them.

    Two replies often have a short value in common by chance, and it is easier to judge with the rest of its reply.
    """
    is_short = len(json_text.readable([change.a, change.b])) < _SHORT_VALUES and not change_kinds.is_text(change)
    return 3 if change.location[:1] == ("choices",) and is_short else 2


def _by_pairs(shared: list[SharedChange]) -> list[SharedChange]:
    """Put the changes that the same pairs have together: failures first, and then the largest groups."""
    groups: dict[tuple[int, ...], list[SharedChange]] = {}
    for each in shared:
        groups.setdefault(tuple(map(id, each.pairs)), []).append(each)

    def place(group: list[SharedChange]) -> tuple[bool, int]:
        return not any(change_kinds.is_failure(each.change) for each in group), -len(group[0].pairs)

    ordered = []
    for group in sorted(groups.values(), key=place):
        ordered += group
    return ordered


def by_test(entries: Sequence[Entry]) -> list[list[Entry]]:
    """Group entries by their test, or by their file where that names no test."""
    groups: dict[str, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(entry.comparison.owner, []).append(entry)
    return list(groups.values())


def _in_order(entries: Sequence[Entry]) -> list[Entry]:
    ordered = []
    for group in sorted(by_test(entries), key=lambda group: min(map(_rank, group))):
        ordered += sorted(group, key=_turn)
    return ordered


def _rank(entry: Entry) -> int:
    """Return an entry's place in the review. An exchange with no partner comes last."""
    return min(map(change_kinds.rank, entry.comparison.changes), default=change_kinds.LIGHTEST + 1)


def _turn(entry: Entry) -> tuple[bool, int, int]:
    exchange = entry.comparison.sides[-1].exchange
    return entry.comparison.b is None, exchange.number, len(exchange.prompt.messages)
