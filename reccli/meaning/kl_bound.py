"""Works out the least KL divergence that two lists of a token's likeliest alternatives allow.

A token that both sides list adds its exact term. Of the others, each side gives its total, and no token that it leaves
out is likelier than the last that it lists.
"""

import math
from collections import Counter
from typing import NamedTuple

from reccli.model import UNMEASURED, Token

_LEAST_REST = 1e-6  # a list that seems to hold all of the probability does so only by rounding
_ROUNDING = 1e-12
_REFINEMENTS = 6


class Bound(NamedTuple):
    kl: float
    coverage: float  # A's probability for the tokens that both list


class _Distribution(NamedTuple):
    known: dict[str, float]
    rest: float  # the probability of all other tokens together
    ceiling: float  # the most that any one of them can have


def find_bound(a: Token, b: Token) -> Bound | None:
    """Return a lower bound of KL(A‖B) at one position, or None if a side has no usable numbers."""
    if a.is_impossible or b.is_impossible:
        return None
    unclear = _find_unclear(a) | _find_unclear(b)
    p, q = _read(a, unclear), _read(b, unclear)
    if not p.known or not q.known:
        return None
    common = [text for text in p.known if text in q.known]
    exact = sum(p.known[text] * math.log(p.known[text] / q.known[text]) for text in common)
    only_p = [chance for text, chance in p.known.items() if text not in q.known]
    only_q = [chance for text, chance in q.known.items() if text not in p.known]
    kl = exact + _bound_the_others(only_p, only_q, p, q)
    return Bound(kl if kl > _ROUNDING else 0.0, min(1.0, sum(p.known[text] for text in common)))


def _find_unclear(token: Token) -> set[str]:
    """Return the texts that may stand for several tokens, as the parts of one character do."""
    counts = Counter(text for text, _ in set(token.top))
    return {text for text in (*counts, token.text) if counts[text] > 1 or "\ufffd" in text}


def _read(token: Token, unclear: set[str]) -> _Distribution:
    listed = {text: logprob for text, logprob in token.top if UNMEASURED < logprob < math.inf}
    # Some servers add the chosen token to the list however unlikely it is, so it says nothing of those left out.
    last = min((logprob for text, logprob in listed.items() if text != token.text), default=0.0)
    if token.is_measured:
        listed.setdefault(token.text, token.logprob or 0.0)
    chances = {text: math.exp(min(logprob, 0.0)) for text, logprob in listed.items() if text not in unclear}
    known = {text: chance for text, chance in chances.items() if chance > 1e-300}
    rest = max(1 - sum(known.values()), _LEAST_REST)
    return _Distribution(known, rest, min(rest, max(math.exp(min(last, 0.0)), 1e-300)))


def _bound_the_others(only_p: list[float], only_q: list[float], p: _Distribution, q: _Distribution) -> float:
    """Return the least that the tokens which are not on both lists add to the divergence.

    They add least if each has the same ratio of A's probability to B's. A token whose ceiling keeps it from that ratio
    adds more. This is the Lagrangian dual, so any ratio gives a true bound, and refining it only tightens that.
    """
    total_p, total_q = sum(only_p) + p.rest, sum(only_q) + q.rest
    ratio, best = total_p / total_q, -math.inf
    for _ in range(_REFINEMENTS):
        held = [(x, q.ceiling) for x in only_p if x > ratio * q.ceiling]
        held += [(p.ceiling, y) for y in only_q if ratio * y > p.ceiling]
        free_p, free_q = total_p - sum(x for x, _ in held), total_q - sum(y for _, y in held)
        of_the_held = sum(x * math.log(x / y) for x, y in held)
        best = max(best, of_the_held + free_p * (math.log(ratio) + 1) - free_q * ratio)
        if not held:
            break
        ratio = max(free_p, _LEAST_REST) / max(free_q, _LEAST_REST)
    return best
