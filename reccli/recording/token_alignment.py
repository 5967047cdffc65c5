"""Lines a reply's tokens up with its text, and finds the tokens that the model was least sure of."""

import heapq
import math
from collections.abc import Sequence

from reccli.model import Token
from reccli.wire.splices import Splice, changed_ranges, recut

_SURE = math.log(0.9)


def align(text: str, tokens: Sequence[Token]) -> list[tuple[str, int | None]]:
    """Cut a text into stretches, each with the position of the token that spells it.

    Tokens need not spell the text: they may cover reasoning or control tokens too, or be escaped partial characters.
    """
    texts = [token.text for token in tokens]
    spelled = "".join(texts)
    if not spelled or not text:
        return [(text, None)]
    cuts = [cut for cut in _cuts(spelled, text) if cut[0] < cut[1] or cut[2]]
    stretches: list[tuple[str, int | None]] = []
    for position, stretch in enumerate(recut(texts, cuts)):
        if len(stretch) > len(texts[position]):  # it took in text that no token spells
            stretches.append((stretch, None))
        elif stretch:
            stretches.append((stretch, position))
    return stretches


def _cuts(spelled: str, text: str) -> list[Splice]:
    if spelled.startswith(text):
        start = 0
    else:
        start = spelled.rfind(text)
    if start >= 0:
        return [(0, start, ""), (start + len(text), len(spelled), "")]
    return [(i, i_end, text[j:j_end]) for i, i_end, j, j_end in changed_ranges(spelled, text)]


def least_certain(tokens: Sequence[Token], count: int) -> list[int]:
    """Return the positions of the least likely tokens, the least likely first. Tokens above 90% are left out."""
    unsure = {}
    for position, token in enumerate(tokens):
        if token.logprob is not None and token.logprob < _SURE:
            unsure[position] = token.logprob
    return heapq.nsmallest(count, unsure, key=unsure.__getitem__)


def rivals(token: Token) -> list[tuple[str, float]]:
    """Return a token's recorded alternatives, the likeliest first, without the token itself."""
    return sorted((rival for rival in token.top if rival[0] != token.text), key=lambda rival: -rival[1])
