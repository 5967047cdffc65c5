"""Finds every place in a text where any of some fixed strings stands.

The libraries for this are compiled, and have no wheels for some of the machines that the hooks install on.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

_MOST_SOUGHT_ONE_BY_ONE = 200
BLOCK = 1 << 14
LETTERS_AND_DIGITS = bytes(byte for byte in range(128) if chr(byte).isalnum())
_MARK = re.compile(r"[-_.]")


class Literals:
    def __init__(self, literals: Iterable[str]) -> None:
        self._literals = list(dict.fromkeys(filter(None, literals)))
        self.shortest = min(map(len, self._literals), default=0)
        self._by_start: dict[str, list[str]] = {}
        for literal in self._literals:
            self._by_start.setdefault(literal[: self.shortest], []).append(literal)

    def find(self, text: str) -> list[tuple[int, str]]:
        """Return the offset and the literal of each hit, in order. Hits may overlap."""
        if len(self._literals) > _MOST_SOUGHT_ONE_BY_ONE:
            return sorted(self._find_by_start(text))
        present = [literal for literal in self._literals if literal in text]
        if not present:
            return []
        return sorted([hit for literal in present for hit in _find_one(literal, text)])

    def _find_by_start(self, text: str) -> Iterator[tuple[int, str]]:
        """Look up what starts at each offset, which takes no longer for thousands of literals than for a few."""
        for run in self._run_of_their_characters.finditer(text):
            for offset in range(run.start(), run.end() - self.shortest + 1):
                for literal in self._by_start.get(text[offset : offset + self.shortest], ()):
                    if text.startswith(literal, offset):
                        yield offset, literal

    @cached_property
    def _run_of_their_characters(self) -> re.Pattern[str]:
        """A pattern for the stretches of text in which a literal could start. Most of a text lies outside them."""
        characters = "".join(sorted(set("".join(self._by_start))))
        return re.compile(f"[{re.escape(characters)}]{{{self.shortest},}}")


class Prefixes:
    """Dozens of short literals, to be found in megabytes of base64.

    Most hold a mark that base64 lacks, as `sk-` does. One pass for each mark finds all the literals that have it.
    """

    def __init__(self, literals: Collection[str]) -> None:
        self._plain = Literals(literal for literal in literals if not _MARK.search(literal))
        self._longest = max(map(len, literals), default=0)
        self._by_mark: dict[str, list[str]] = {}
        for literal in literals:
            if mark := _MARK.search(literal):
                self._by_mark.setdefault(mark[0], []).append(literal)

    @cached_property
    def _patterns(self) -> dict[str, re.Pattern[str]]:
        return {mark: re.compile(_pattern_around(mark, marked)) for mark, marked in self._by_mark.items()}

    def find(self, text: str) -> list[tuple[int, str]]:
        """Return the offset and the literal of each hit, in order. One in the midst of base64 is mere chance."""
        if len(text) <= BLOCK:
            return sorted(self._find_in(text))
        hits = []
        for start in range(0, len(text), BLOCK):
            block = text[start : start + BLOCK + self._longest]
            if not _is_base64(block) or not _is_base64(text[start - 1 : start]):
                hits += [(start + offset, literal) for offset, literal in self._find_in(block) if offset < BLOCK]
        return sorted(hits)

    def _find_in(self, text: str) -> list[tuple[int, str]]:
        hits = self._plain.find(text)
        for mark, pattern in self._patterns.items():
            for found in pattern.finditer(text) if mark in text else ():
                for literal in self._by_mark[mark]:
                    offset = found.start() - literal.index(mark)
                    if offset >= 0 and text.startswith(literal, offset):
                        hits.append((offset, literal))
        return hits


def _is_base64(text: str) -> bool:
    """Tell whether a text is all in base64's usual alphabet, or all in the one for URLs."""
    if not text.isascii():
        return False
    others = text.encode().translate(None, LETTERS_AND_DIGITS)
    return not others.strip(b"+/") or not others.strip(b"-_")


def _pattern_around(mark: str, literals: Collection[str]) -> str:
    """Return a pattern for a mark that stands inside one of some literals."""
    surroundings, last, last_but_one = [], "", ""
    for literal in literals:
        before, _, after = literal.partition(mark)
        surroundings.append(f"(?<={re.escape(before + mark)})(?={re.escape(after)})")
        last, last_but_one = last + before[-1:], last_but_one + before[-2:-1]
    escaped = re.escape(mark)
    # A look at two characters rules out most marks, before each literal is tried.
    is_likely = f"(?<=[{re.escape(last_but_one)}][{re.escape(last)}]{escaped})"
    return f"{escaped}{is_likely if len(last_but_one) == len(literals) else ''}(?:{'|'.join(surroundings)})"


def _find_one(literal: str, text: str) -> Iterator[tuple[int, str]]:
    offset = -1
    while (offset := text.find(literal, offset + 1)) >= 0:
        yield offset, literal
