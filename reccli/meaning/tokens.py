"""Finds where two replies' tokens diverge, and how sure each model was there.

After that point their contexts differ, so nothing is compared.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from reccli.model import Token, perplexity

_NEAR_TIE = math.log(2)  # the other's token was at least half as likely as one's own
_LOOK_AHEAD = 32


@dataclass(frozen=True)
class Fork:
    """One side's choice at the first token that differs."""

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
        if self.floor is not None and self.logprob - self.floor >= _NEAR_TIE:
            return False
        return None


@dataclass(frozen=True)
class TokenComparison:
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
    shared, gaps = 0, {}
    for x, y in zip(a, b, strict=False):
        if x.text != y.text:
            break
        if x.is_measured and y.is_measured and not (x.is_joined or y.is_joined):
            gaps[shared] = abs((x.logprob or 0.0) - (y.logprob or 0.0))
        shared += 1

    forks, cut_differently = None, False
    if shared < min(len(a), len(b)):
        cut_differently = _cut_differently(a[shared : shared + _LOOK_AHEAD], b[shared : shared + _LOOK_AHEAD])
        forks = _fork(a[shared], b[shared], cut_differently), _fork(b[shared], a[shared], cut_differently)
    mean = largest = largest_at = None
    if gaps:
        largest_at = max(gaps, key=gaps.__getitem__)
        mean, largest = sum(gaps.values()) / len(gaps), gaps[largest_at]
    return TokenComparison(shared, forks, cut_differently, mean, largest, largest_at, (perplexity(a), perplexity(b)))


def _fork(own: Token, other: Token, cut_differently: bool) -> Fork:
    if cut_differently or own.is_joined or other.is_joined:
        return Fork(own.text, own.logprob, None, None)
    top = dict(reversed(own.top))
    return Fork(own.text, own.logprob, top.get(other.text), min(top.values(), default=None))


def _cut_differently(a: Sequence[Token], b: Sequence[Token]) -> bool:
    """Tell whether two tokenizers cut the same text differently.

    That is so if the texts agree past the shorter token, and the sides do not both know each other's token.
    """
    if a[0].text in dict(b[0].top) and b[0].text in dict(a[0].top):
        return False
    length = min(len(a[0].text), len(b[0].text)) + 1
    return length > 1 and _text(a)[:length] == _text(b)[:length]


def _text(tokens: Sequence[Token]) -> str:
    return "".join(token.text for token in tokens)
