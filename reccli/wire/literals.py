"""Finds any number of fixed strings in one pass over a text."""

from collections.abc import Iterable, Iterator

BLOCK = 1 << 20  # the library holds all of a block's hits at once, and aborts if memory runs out


class Literals:
    def __init__(self, literals: Iterable[str], *, overlapping: bool = False) -> None:
        """Prepare the search.

        Unless hits may be `overlapping`, the first and longest wins, which is several times as fast.
        """
        from ahocorasick_rs import BytesAhoCorasick, MatchKind

        self._literals = list(filter(None, literals))
        self._longest = max(map(len, self._literals), default=0)
        self._overlapping = overlapping
        kind = MatchKind.Standard if overlapping else MatchKind.LeftmostLongest
        self._automaton = BytesAhoCorasick(map(_byte_for_character, self._literals), kind)

    def find(self, text: str) -> Iterator[tuple[int, str]]:
        """Yield the offset and the literal of each hit in a text."""
        for offset in range(0, len(text), BLOCK):
            block = _byte_for_character(text[offset : offset + BLOCK + self._longest])
            for index, start, _ in self._automaton.find_matches_as_indexes(block, self._overlapping):
                if start < BLOCK and text.startswith(self._literals[index], offset + start):
                    yield offset + start, self._literals[index]


def _byte_for_character(text: str) -> bytes:
    """Encode a text with one byte for each character, so that offsets stay the same.

    A character that does not fit becomes `?`, which is why each hit is checked.
    """
    return text.encode("latin-1", "replace")
