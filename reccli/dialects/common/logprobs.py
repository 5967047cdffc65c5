"""Reads logprobs, in each of the shapes that servers send."""

import math

from reccli.dialects.common.assembler import expect
from reccli.model import Json, Token

# The keys whose values a `Token` holds, in any of those shapes.
_TEXT_KEYS = ("token", "tok_str", "content", "text", "decoded_token")
_LOGPROB_KEYS = ("logprob", "log_prob", "logProbability", "log_probability")
KEYS_READ = frozenset((*_TEXT_KEYS, *_LOGPROB_KEYS, "prob", "tokens", "token_logprobs", "top_logprobs", "logprobs"))


def from_entries(entries: Json) -> list[Token]:
    """Read logprobs that are a list with one object per token."""
    return [_entry(entry) for entry in expect(entries or [], list)]


def _entry(entry: Json) -> Token:
    if "probs" in entry:  # llama.cpp before 2025: the chosen token's probability is among the alternatives
        top = alternatives(entry["probs"])
        return Token(_text(entry), dict(top).get(_text(entry)), top)
    return Token(_text(entry), _logprob(entry), alternatives(entry.get("top_logprobs") or entry.get("top_probs")))


def from_arrays(logprobs: Json) -> list[Token]:
    """Read logprobs that are parallel arrays, as in legacy completions."""
    texts, values = logprobs.get("tokens") or [], logprobs.get("token_logprobs") or []
    tops = logprobs.get("top_logprobs") or []
    tops = [*tops, *[None] * (len(texts) - len(tops))]
    return [
        Token(expect(text, str), number(value), alternatives(top))
        for text, value, top in zip(texts, values, tops[: len(texts)], strict=True)
    ]


def from_prompt(positions: Json) -> list[Token]:
    """Read vLLM's `prompt_logprobs`.

    Each position has entries by token id, with the prompt's own token first. The first position has none.
    """
    tokens = []
    for position in expect(positions, list):
        if not position:
            tokens.append(Token("", None))
            continue
        top = alternatives([{"token": entry.get("decoded_token") or id_} | entry for id_, entry in position.items()])
        tokens.append(Token(*top[0], top))
    return tokens


def alternatives(top: Json) -> tuple[tuple[str, float], ...]:
    """Read a token's alternatives, from a list of entries or from a mapping of token to logprob."""
    if not top:
        return ()
    if isinstance(top, dict):
        top = [{"token": text, "logprob": value} for text, value in top.items()]
    pairs = []
    for entry in top:
        logprob = _logprob(entry)
        if logprob is None:  # JSON writers turn minus infinity into null
            logprob = -math.inf
        pairs.append((_text(entry), logprob))
    return tuple(pairs)


def number(value: Json) -> float | None:
    if value is None:
        return None
    return float(value)


def _text(entry: Json) -> str:
    for key in _TEXT_KEYS:
        if entry.get(key) is not None:
            return str(expect(entry[key], str))
    return bytes(expect(entry.get("bytes") or [], list)).decode("utf-8", "backslashreplace")


def _logprob(entry: Json) -> float | None:
    for key in _LOGPROB_KEYS:
        if key in entry:
            return number(entry[key])
    if entry.get("prob") is None:
        return None
    if entry["prob"] > 0:
        return math.log(entry["prob"])
    return -math.inf
