"""Find any number of fixed strings in one pass over a text."""

from collections.abc import Iterable


class Literals:
    def __init__(self, literals: Iterable[str], *, overlapping: bool = False) -> None:
        """Unless they may be `overlapping`, the first and longest wins, which is several times as fast."""
        from ahocorasick_rs import BytesAhoCorasick, MatchKind

        self._literals = list(filter(None, literals))
        self._overlapping = overlapping
        kind = MatchKind.Standard if overlapping else MatchKind.LeftmostLongest
        self._automaton = BytesAhoCorasick(map(_byte_for_character, self._literals), kind)

    def find(self, text: str) -> list[tuple[int, str]]:
        """Each with where it starts."""
        found = []
        for index, start, _ in self._automaton.find_matches_as_indexes(_byte_for_character(text), self._overlapping):
            if text.startswith(self._literals[index], start):
                found.append((start, self._literals[index]))
        return found


def _byte_for_character(text: str) -> bytes:
    """So that offsets stay those of the text. What does not fit becomes `?`, which is why a hit is checked."""
    return text.encode("latin-1", "replace")
