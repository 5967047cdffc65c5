"""Finds where in a reply's text each token starts.

Equal tokens do not prove an equal context. Servers leave tokens out, and some spell every part of a character alike.
"""

import re

from reccli.model import Choice

_ESCAPED_BYTE = re.compile(rb"\\x([89a-f][0-9a-f])")


def count_in_same_context(a: Choice, b: Choice) -> int | None:
    """Return how many tokens come after the same bytes of both replies, or None if the texts set no limit."""
    if a.text == b.text or (a.reasoning.strip() and spells_its_reasoning(a)):
        return None
    x, y = _encode(a.text), _encode(b.text)
    common = next((at for at, (p, q) in enumerate(zip(x, y, strict=False)) if p != q), min(len(x), len(y)))
    for count, starts in enumerate(zip(_find_starts(a, x), _find_starts(b, y), strict=False)):
        if max(starts) > common:
            return count
    return None


def spells_its_reasoning(choice: Choice) -> bool:
    return choice.reasoning.strip() in "".join(token.text for token in choice.tokens)


def _find_starts(choice: Choice, text: bytes) -> list[int]:
    """Return each token's offset, up to the first token that the text lacks, such as a tool call's.

    A token whose bytes are not known gets the offset of the next one that is, which is the latest that it can start.
    """
    starts: list[int] = []
    end = unknown = 0
    for token in choice.tokens:
        if not token.text or "\ufffd" in token.text:
            unknown += 1
            continue
        spelled = _encode(token.text)
        if not text.startswith(spelled, end):
            spelled = _ESCAPED_BYTE.sub(lambda found: bytes.fromhex(found[1].decode()), spelled.removeprefix(b"bytes:"))
        start = text.find(spelled, end)
        if start < 0:
            return starts
        starts += [start] * (unknown + 1)
        end, unknown = start + len(spelled), 0
    return starts + [len(text)] * unknown


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")
