"""Arranges comparisons for a reviewer, so that each change is read once.

A review has a part for each concern. In a part, the changes that several pairs share come first, and the others follow
by importance, each test's turns together.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from reccli.diff.review import change_kinds, hunks
from reccli.diff.review.change_kinds import Concern
from reccli.diff.review.quoted_replies import ChangedReplies
from reccli.meaning import word_changes
from reccli.meaning.compare import Comparison
from reccli.meaning.differences import Difference
from reccli.meaning.operands import DiffOperand
from reccli.wire import json_text

_SHORTEST_PHRASE = 8  # characters; a shorter change means something only with the words around it
_SHORT_VALUES = 80
_MOST_EXTRAS = 6  # so few take no more room than their summary would


@dataclass
class SharedChange:
    change: Difference  # as the first pair has it
    rank: tuple[Concern, int]
    pairs: list[DiffOperand] = field(default_factory=list)  # the newer side of each
    varies: bool = False  # the text around the change is not the same in all of them


@dataclass
class Entry:
    """A comparison with only the changes that are its own."""

    comparison: Comparison
    quoting: list[Difference] = field(default_factory=list)  # changes of the prompt that earlier replies explain
    quoted: list[DiffOperand] = field(default_factory=list)  # those replies
    shared: int = 0  # how many of its changes other pairs have too
    has_logprobs: bool = True  # a pair that is in several parts shows them in only one


@dataclass(frozen=True)
class Part:
    """The changes of one concern. The `concern` is None if the part has them all."""

    concern: Concern | None
    shared: list[SharedChange]
    rest: list[Entry]

    @property
    def heading(self) -> str:
        return self.concern.heading if self.concern else "details"


@dataclass(frozen=True)
class Review:
    parts: list[Part]
    summed_up: list[list[Difference]] = field(default_factory=list)  # each pair's extras, if they are too many to list


def list_whole(comparisons: Sequence[Comparison]) -> list[Entry]:
    """Return each pair with all of its changes, the weightiest first."""
    return _in_order([Entry(replace(each, changes=change_kinds.in_order(each))) for each in comparisons])


def build_review(comparisons: Sequence[Comparison], *, fold: bool = True) -> Review:
    if not fold:
        return Review([Part(None, [], list_whole(comparisons))])
    replies = ChangedReplies(comparisons)
    entries = [_in_pieces(comparison, replies) for comparison in comparisons]
    by_concern = {concern: _select(entries, concern) for concern in Concern}
    extras = by_concern[Concern.EXTRAS]
    is_long = _count_changes(_build_part(Concern.EXTRAS, extras)) > _MOST_EXTRAS
    if len(entries) == 1:
        return _review_one(entries[0], extras[0].comparison.changes if is_long else [])
    summed_up = []
    if is_long:
        summed_up = [entry.comparison.changes for entry in by_concern.pop(Concern.EXTRAS)]
    return Review([_build_part(concern, found) for concern, found in by_concern.items() if found], summed_up)


def _review_one(entry: Entry, extras: list[Difference]) -> Review:
    """Review a single pair, which needs no headings. Its `extras` are summed up, unless they are all that it has."""
    listed, summed_up = change_kinds.in_order(entry.comparison), []
    if 0 < len(extras) < len(listed):
        listed, summed_up = listed[: -len(extras)], [extras]
    return Review([Part(None, [], [replace(entry, comparison=replace(entry.comparison, changes=listed))])], summed_up)


def _count_changes(part: Part) -> int:
    return len(part.shared) + sum(len(entry.comparison.changes) for entry in part.rest)


def _select(entries: Sequence[Entry], concern: Concern) -> list[Entry]:
    """Return the entries that have something of a concern, each with nothing else."""
    selected = []
    for entry in entries:
        whole = entry.comparison
        changes = [change for change in whole.changes if change_kinds.concern(change, whole) is concern]
        own = replace(whole, changes=changes)
        if concern is Concern.WORDING and (changes or entry.quoting):
            selected.append(replace(entry, comparison=own))
        elif changes or (concern is Concern.UNPAIRED and len(whole.sides) == 1):
            selected.append(Entry(own, has_logprobs=False))
    return selected


def _build_part(concern: Concern, entries: Sequence[Entry]) -> Part:
    keys = [list(map(_key, entry.comparison.changes)) for entry in entries]
    shared = _find_shared(entries, keys)
    rest = []
    for entry, its_keys in zip(entries, keys, strict=True):
        own = []
        for change, key in zip(entry.comparison.changes, its_keys, strict=True):
            if key not in shared:
                own.append(change)
        if own or entry.quoting or concern is Concern.UNPAIRED:
            rest.append(
                replace(entry, comparison=replace(entry.comparison, changes=own), shared=len(its_keys) - len(own))
            )
    return Part(concern, _by_pairs(list(shared.values())), _in_order(rest))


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
            shared = found.setdefault(key, SharedChange(change, change_kinds.rank(change, entry.comparison)))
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
    """Put the changes that the same pairs have together: the weightiest first, and then the largest groups."""
    groups: dict[tuple[int, ...], list[SharedChange]] = {}
    for each in shared:
        groups.setdefault(tuple(map(id, each.pairs)), []).append(each)

    def place(group: list[SharedChange]) -> tuple[tuple[Concern, int], int]:
        return min(each.rank for each in group), -len(group[0].pairs)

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


def _rank(entry: Entry) -> tuple[Concern, int]:
    ranks = [change_kinds.rank(change, entry.comparison) for change in entry.comparison.changes]
    return min(ranks, default=(Concern.UNPAIRED, 0))


def _turn(entry: Entry) -> tuple[bool, int, int]:
    exchange = entry.comparison.sides[-1].exchange
    return entry.comparison.b is None, exchange.number, len(exchange.prompt.messages)
