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
    text, top = _text(entry), entry.get("top_logprobs") or entry.get("top_probs")
    return Token(text, _logprob(entry), alternatives(top), _is_joined(entry, text, top))


def _is_joined(entry: Json, text: str, top: Json) -> bool:
    """Tell whether an entry may hold several tokens.

    llama-server holds back text until a character is whole. It then gives one entry, with the id and the alternatives
    of the last token.
    """
    others = top if isinstance(top, list) else []
    if "id" in entry:
        for other in others:
            if other.get("id") == entry["id"]:
                return bool(text) and _text(other) != text
    if text.isascii():
        return False
    if not others:
        return "id" in entry
    return _is_within_a_character(others[0]) and not _is_within_a_character(entry)


def _is_within_a_character(entry: Json) -> bool:
    return bool(entry.get("bytes")) and 0x80 <= entry["bytes"][0] < 0xC0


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
    """Return a token's text. The bytes of a part of a character are escaped, so that no two tokens read alike."""
    for key in _TEXT_KEYS:
        if entry.get(key) is not None:
            text, stored = str(expect(entry[key], str)), entry.get("bytes")
            is_lossy = "\ufffd" in text or (
                isinstance(stored, list) and len(stored) > len(text.encode(errors="replace"))
            )
            return _spell(stored) if stored and is_lossy else text
    return _spell(entry.get("bytes") or [])


def _spell(stored: Json) -> str:
    return bytes(expect(stored, list)).decode("utf-8", "backslashreplace")


def _logprob(entry: Json) -> float | None:
    for key in _LOGPROB_KEYS:
        if key in entry:
            return number(entry[key])
    if entry.get("prob") is None:
        return None
    if entry["prob"] > 0:
        return math.log(entry["prob"])
    return -math.inf
