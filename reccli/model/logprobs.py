"""Tokens and their probabilities."""

import math
from collections.abc import Sequence
from typing import NamedTuple

# OpenAI writes -9999 for "too unlikely to measure". Averaging that in would say nothing about the other tokens.
UNMEASURED = -9999.0

_LEAST_EXPONENT = -700  # past it, a perplexity overflows a float
_MOST_IN_ALL = 1.02  # logprobs that are rounded to two places may add up to a little more than certainty


class Token(NamedTuple):  # a reply can have 100,000, and a frozen dataclass is three times as slow to make
    text: str
    logprob: float | None  # an echoed prompt's first token has none
    top: tuple[tuple[str, float], ...] = ()
    is_joined: bool = False  # it may be several tokens, as for one character, and then its numbers are the last one's

    @property
    def is_measured(self) -> bool:
        return self.logprob is not None and UNMEASURED < self.logprob < math.inf

    @property
    def is_impossible(self) -> bool:
        """Whether the token and its alternatives are more than certain, taken together."""
        if not self.top:
            return False
        logprobs = [logprob for _, logprob in set(self.top)]  # some servers list the chosen token twice
        if self.logprob is not None and self.logprob not in logprobs and self.text not in dict(self.top):
            logprobs.append(self.logprob)
        return max(logprobs) > 1 or sum(map(math.exp, logprobs)) > _MOST_IN_ALL


def measured(tokens: Sequence[Token]) -> list[float]:
    return [token.logprob or 0.0 for token in tokens if token.is_measured]


def mean_logprob(tokens: Sequence[Token]) -> float | None:
    logprobs = measured(tokens)
    if not logprobs:
        return None
    return sum(logprobs) / len(logprobs)


def perplexity(tokens: Sequence[Token]) -> float | None:
    mean = mean_logprob(tokens)
    if mean is None:
        return None
    if mean < _LEAST_EXPONENT:
        return math.inf
    return math.exp(-mean)


def probability(logprob: float | None) -> float | None:
    if logprob is None or math.isnan(logprob):
        return None
    return math.exp(min(logprob, 0.0))
