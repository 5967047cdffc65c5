"""Where two replies part, and how sure each model was. Past that point their contexts differ, so nothing compares."""

import math
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from reccli.model import UNMEASURED, Token, perplexity

# The other's token was at least half as likely as one's own.
_NEAR_TIE = math.log(2)


class Fork(NamedTuple):
    """One side at the first token that differs."""

    token: str
    logprob: float | None
    other: float | None  # its logprob for the other side's token, if that is among its alternatives
    floor: float | None  # the least likely alternative that it recorded

    @property
    def nearly_chose_other(self) -> bool | None:
        if self.logprob is None:
            return None
        if self.other is not None:
            return self.logprob - self.other < _NEAR_TIE
        return False if self.floor is not None and self.logprob - self.floor >= _NEAR_TIE else None


class TokenComparison(NamedTuple):
    shared: int
    forks: tuple[Fork, Fork] | None  # None if one side simply ends
    tokenizers_differ: bool
    mean_gap: float | None
    largest_gap: float | None
    largest_gap_at: int | None
    perplexities: tuple[float | None, float | None]


def compare(a: Sequence[Token], b: Sequence[Token]) -> TokenComparison | None:
    if not a or not b:
        return None
    shared = list(takewhile(lambda pair: pair[0].text == pair[1].text, zip(a, b, strict=False)))
    gaps = [
        (abs(x.logprob - y.logprob), i)
        for i, (x, y) in enumerate(shared)
        if x.logprob is not None and y.logprob is not None and x.logprob > UNMEASURED < y.logprob
    ]
    count, forks, cut_differently = len(shared), None, False
    if count < min(len(a), len(b)):
        cut_differently = _cut_differently(a[count : count + 32], b[count : count + 32])
        forks = _fork(a[count], b[count], cut_differently), _fork(b[count], a[count], cut_differently)
    largest, at = max(gaps, key=lambda gap: gap[0], default=(None, None))
    mean = sum(gap for gap, _ in gaps) / len(gaps) if gaps else None
    return TokenComparison(count, forks, cut_differently, mean, largest, at, (perplexity(a), perplexity(b)))


def _fork(own: Token, other: Token, cut_differently: bool) -> Fork:
    top = {} if cut_differently else dict(reversed(own.top))
    return Fork(own.text, own.logprob, top.get(other.text), min(top.values(), default=None))


def _cut_differently(a: Sequence[Token], b: Sequence[Token]) -> bool:
    """Whether the texts still agree past the end of the shorter token, though neither side knows the other's token."""
    if a[0].text in dict(b[0].top) and b[0].text in dict(a[0].top):
        return False
    length = min(len(a[0].text), len(b[0].text)) + 1
    first, second = ("".join(token.text for token in side)[:length] for side in (a, b))
    return length > 1 and first == second
