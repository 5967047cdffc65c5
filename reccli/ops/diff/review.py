"""Orders comparisons for a reviewer: first each change that many pairs share, then the other changes by importance."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from reccli.ops.diff import texts
from reccli.ops.diff.compare import Comparison
from reccli.ops.diff.differences import Difference
from reccli.wire import json_text

_MANY = 3
_WEIGHTIEST = (
    *("error", "status", "damaged", "kind"),
    *("finish_reason", "tool_calls", "refusal", "text", "prompt", "model"),
)


@dataclass(frozen=True)
class Review:
    shared: list[tuple[Difference, int]]  # with the number of pairs that have it
    rest: list[Comparison]  # without those changes
    only_shared: int  # pairs that have no other


def build_review(comparisons: Sequence[Comparison], *, fold: bool = True) -> Review:
    shared = _shared(comparisons) if fold else {}
    rest = []
    for comparison in comparisons:
        left = [change for change in comparison.changes if not shared or _key(_essence(change)) not in shared]
        if left or not comparison.changes:
            rest.append(replace(comparison, changes=left))
    rest.sort(key=_weight)
    return Review(list(shared.values()), rest, len(comparisons) - len(rest))


def _shared(comparisons: Sequence[Comparison]) -> dict[str, tuple[Difference, int]]:
    if len(comparisons) < _MANY:
        return {}
    counts: Counter[str] = Counter()
    examples: dict[str, Difference] = {}
    for comparison in comparisons:
        essences = map(_essence, comparison.changes)
        its_own = {_key(change): change for change in essences if change.location[:1] != ("usage",)}
        counts.update(its_own.keys())
        examples |= its_own
    return {key: (examples[key], count) for key, count in counts.most_common() if count >= _MANY}


def _essence(change: Difference) -> Difference:
    """Reduce a changed text to the two phrases, if its only change is that one phrase became another."""
    if not isinstance(change.a, str) or not isinstance(change.b, str):
        return change
    swaps = {(each.removed, each.added) for each in texts.stretches(change.a, change.b) if each.removed or each.added}
    if len(swaps) != 1:
        return change
    ((old, new),) = swaps
    return replace(change, a=old, b=new)


def _key(change: Difference) -> str:
    """Return a key that is equal for the same change, at whatever index of a list it is."""
    path = [step for step in change.location if isinstance(step, str)]
    return json_text.readable([path, change.a, change.b, change.only], sort_keys=True)


def _weight(comparison: Comparison) -> int:
    """Return a comparison's place in the review, where lower is more important.

    An exchange with no partner comes last.
    """
    ranks = [len(_WEIGHTIEST) + (not comparison.changes)]
    for change in comparison.changes:
        location = change.location[2:] if change.location[:1] == ("choices",) else change.location
        if location and location[0] in _WEIGHTIEST:
            ranks.append(_WEIGHTIEST.index(location[0]))
    return min(ranks)
