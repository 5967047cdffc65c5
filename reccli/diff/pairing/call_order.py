"""Notices that the calls of one file have changed places, which matters since a recorder may replay by position."""

from collections import Counter
from collections.abc import Hashable, Sequence

from reccli.diff.pairing.matching import Ref
from reccli.meaning.differences import Difference

LOCATION = ("order",)


def find_change(old: Sequence[Ref], new: Sequence[Ref], pairs: Sequence[tuple[Ref, Ref]]) -> dict[Ref, Difference]:
    """Return the change, under the first old exchange that moved. `pairs` are in their old order."""
    in_new_order = sorted(pairs, key=lambda pair: pair[1].number)
    moved = [pair[0] for pair, other in zip(pairs, in_new_order, strict=True) if pair != other]
    if not moved:
        return {}
    requests = ([(each.kind, each.request) for each in side] for side in (old, new))
    conversations = ([(each.kind, each.conversation) for each in side] for side in (old, new))
    if not _is_reordered(*requests) and not _is_reordered(*conversations):
        return {}  # calls only came or went, and what was left over got paired across the others
    return {moved[0]: Difference(LOCATION, _spell(pairs), _spell(in_new_order))}


def _is_reordered(old: Sequence[Hashable], new: Sequence[Hashable]) -> bool:
    from rapidfuzz.distance import LCSseq

    shared = Counter(old) & Counter(new)
    return LCSseq.similarity(old, new) < shared.total()


def _spell(pairs: Sequence[tuple[Ref, Ref]]) -> str:
    return "exchanges " + ", ".join(str(old.number) for old, _ in pairs)
