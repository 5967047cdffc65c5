"""What a reviewer should read first: a change that many pairs share once, and then the rest by weight."""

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
    """A text in which one phrase became another, however often, is just that."""
    if not isinstance(change.a, str) or not isinstance(change.b, str):
        return change
    swaps = {(each.removed, each.added) for each in texts.stretches(change.a, change.b) if each.removed or each.added}
    if len(swaps) != 1:
        return change
    ((old, new),) = swaps
    return replace(change, a=old, b=new)


def _key(change: Difference) -> str:
    """The same change may be at another index of a list."""
    path = [step for step in change.location if isinstance(step, str)]
    return json_text.readable([path, change.a, change.b, change.only], sort_keys=True)


def _weight(comparison: Comparison) -> int:
    """Lower is weightier. An exchange with no partner has only its own text to read, so it comes last."""
    ranks = [len(_WEIGHTIEST) + (not comparison.changes)]
    for change in comparison.changes:
        location = change.location[2:] if change.location[:1] == ("choices",) else change.location
        if location and location[0] in _WEIGHTIEST:
            ranks.append(_WEIGHTIEST.index(location[0]))
    return min(ranks)
