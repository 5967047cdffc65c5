"""Measures how far apart two models' distributions are, at the positions where both had the same context."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from reccli.meaning import kl_bound, token_offsets, tokens
from reccli.model import Choice, Exchange, Token, perplexity, probability


@dataclass(frozen=True)
class Position:
    a: Token
    b: Token
    same_top: bool | None  # None where alternatives were not recorded
    kl: float | None  # a lower bound
    coverage: float | None
    change: float | None  # B's probability for A's token, less A's own

    @property
    def is_shared(self) -> bool:
        return self.a.text == self.b.text


@dataclass(frozen=True)
class Divergence:
    positions: int
    ranked: int  # the positions at which both sides recorded alternatives
    same_top: int
    kl_lower_bound: float | None
    coverage: float | None
    mean_change: float | None
    rms_change: float | None
    perplexities: tuple[float | None, float | None]  # on the shared tokens


def positions(a: Exchange, b: Exchange) -> list[Position]:
    """Return the positions at which two exchanges with the same prompt had the same context.

    If both servers scored the prompt, its tokens count too.
    """
    found = [each for each in _aligned(a.prompt_tokens, b.prompt_tokens) if each.is_shared and each.a.is_measured]
    if a.choices and b.choices and _start_alike(a.choices[0], b.choices[0]):
        x, y = a.choices[0], b.choices[0]
        count = token_offsets.count_in_same_context(x, y)
        found += _aligned(x.tokens, y.tokens, count)
    return found


def _start_alike(a: Choice, b: Choice) -> bool:
    """Tell whether two replies' tokens start from the same context.

    Reasoning is part of the context even if it has no logprobs.
    """
    return a.reasoning == b.reasoning or (bool(a.reasoning) and token_offsets.spells_its_reasoning(a))


def _aligned(a: Sequence[Token], b: Sequence[Token], most: int | None = None) -> list[Position]:
    parting = tokens.compare(a, b)
    if parting is None:
        return []
    count = parting.shared
    if parting.forks and not parting.tokenizers_differ:
        count += 1
    pairs = zip(a[:count][:most], b, strict=False)
    return [_position(x, y) for x, y in pairs if not (x.is_joined or y.is_joined)]


def _position(a: Token, b: Token) -> Position:
    p, q = _alternatives(a), _alternatives(b)
    own, others = probability(a.logprob), q.get(a.text)
    if a.text == b.text:
        others = probability(b.logprob)
    change = None if own is None or others is None else others - own
    same_top = None
    if p and q:
        same_top = max(p, key=p.__getitem__) == max(q, key=q.__getitem__)
    kl, coverage = kl_bound.find_bound(a, b) or (None, None)
    return Position(a, b, same_top, kl, coverage, change)


def _alternatives(token: Token) -> dict[str, float]:
    found: dict[str, float] = {}
    for text, logprob in token.top:
        if (chance := probability(logprob)) is not None:
            found.setdefault(text, chance)
    return found


def pooled(found: Sequence[Position]) -> Divergence | None:
    if not found:
        return None
    ranked = [each for each in found if each.same_top is not None]
    bounded = [each for each in found if each.kl is not None]
    changes = [each.change for each in found if each.change is not None]
    shared = [each for each in found if each.is_shared and each.a.is_measured and each.b.is_measured]
    mean_square = _mean([change**2 for change in changes])
    return Divergence(
        positions=len(found),
        ranked=len(ranked),
        same_top=sum(bool(each.same_top) for each in ranked),
        kl_lower_bound=_mean([each.kl or 0.0 for each in bounded]),
        coverage=_mean([each.coverage or 0.0 for each in bounded]),
        mean_change=_mean(changes),
        rms_change=mean_square and math.sqrt(mean_square),
        perplexities=(perplexity([each.a for each in shared]), perplexity([each.b for each in shared])),
    )


def _mean(numbers: Sequence[float]) -> float | None:
    return fmean(numbers) if numbers else None
