"""Finds the smallest replacements that turn one text into another, and applies them to a text that is in pieces."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import AnyStr, TypeAlias

Splice: TypeAlias = tuple[int, int, str]

WORDS = re.compile(r"\w+|\W")
LINES = re.compile(r"[^\n]*\n|[^\n]+")
WINDOW = 8192

_IN_A_WORD = re.compile(r"(?<=\w)\w")


def splice(text: AnyStr, splices: Iterable[tuple[int, int, AnyStr]]) -> AnyStr:
    """Return a text with some replacements made. They must not overlap."""
    parts: list[AnyStr] = []
    position = 0
    for start, end, replacement in sorted(splices, key=lambda item: item[:2]):
        parts += (text[position:start], replacement)
        position = end
    parts.append(text[position:])
    return text[:0].join(parts)


def changed_ranges(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int, int, int]]:
    """Return the ranges in which two sequences differ, as a start and an end in the old one and then in the new one."""
    numbers: dict[str, int] = {}  # rapidfuzz compares hashes, and small integers cannot collide
    a = [numbers.setdefault(item, len(numbers)) for item in old]
    b = [numbers.setdefault(item, len(numbers)) for item in new]
    ranges, i, j = [], 0, 0
    for old_start, new_start, size in _common_blocks(a, b):
        if (i, j) != (old_start, new_start):
            ranges.append((i, old_start, j, new_start))
        i, j = old_start + size, new_start + size
    if (i, j) != (len(a), len(b)):
        ranges.append((i, len(a), j, len(b)))
    return ranges


def _common_blocks(a: list[int], b: list[int]) -> Iterator[tuple[int, int, int]]:
    """Yield the start in each sequence and the length of each block that they share.

    They are aligned window by window, so that time stays linear, and only the first half of each window's alignment is
    trusted.
    """
    from rapidfuzz.distance import Indel

    i = j = 0
    while i < len(a) and j < len(b):
        last = len(a) - i <= WINDOW and len(b) - j <= WINDOW
        matches = Indel.editops(a[i : i + WINDOW], b[j : j + WINDOW]).as_matching_blocks()
        blocks = [(i + match.a, j + match.b, match.size) for match in matches if match.size]
        if last:
            yield from blocks
            return
        trusted = [block for block in blocks if min(block[0] - i, block[1] - j) < WINDOW // 2]
        yield from trusted
        if trusted:
            i, j = trusted[-1][0] + trusted[-1][2], trusted[-1][1] + trusted[-1][2]
        else:
            i, j = i + WINDOW // 2, j + WINDOW // 2


def differences(old: str, new: str) -> list[Splice]:
    """Return the replacements of whole words that turn `old` into `new`."""
    old_lines, new_lines = LINES.findall(old), LINES.findall(new)
    starts = [0, *accumulate(map(len, old_lines))]
    if len(old_lines) == len(new_lines):
        blocks = [(i, i + 1, i, i + 1) for i, line in enumerate(old_lines) if line != new_lines[i]]
    else:
        blocks = changed_ranges(old_lines, new_lines)
    found = []
    for i, i_end, j, j_end in blocks:
        found += word_differences("".join(old_lines[i:i_end]), "".join(new_lines[j:j_end]), starts[i])
    return found


def word_differences(old: str, new: str, offset: int = 0) -> list[Splice]:
    head, tail = _common_ends(old, new)
    old, new, offset = old[head : len(old) - tail], new[head : len(new) - tail], offset + head
    if old == new:
        return []
    if not old or not new:
        return [(offset, offset + len(old), new)]
    old_words, new_words = WORDS.findall(old), WORDS.findall(new)
    starts = list(accumulate(map(len, old_words), initial=offset))
    found = []
    for i, i_end, j, j_end in changed_ranges(old_words, new_words):
        found.append((starts[i], starts[i_end], "".join(new_words[j:j_end])))
    return found


def _common_ends(old: str, new: str) -> tuple[int, int]:
    """Return the length of the whole words that both texts start with, and of those that both end with."""
    from rapidfuzz.distance import Postfix, Prefix

    head = Prefix.similarity(old, new)
    while head and (_IN_A_WORD.match(old, head) or _IN_A_WORD.match(new, head)):
        head -= 1
    tail = min(Postfix.similarity(old, new), len(old) - head, len(new) - head)
    while tail and (_IN_A_WORD.match(old, len(old) - tail) or _IN_A_WORD.match(new, len(new) - tail)):
        tail -= 1
    return head, tail


def recut(pieces: Sequence[str], splices: Iterable[Splice]) -> list[str]:
    """Apply splices, in order, to a text that is cut into pieces. Pieces that no splice touches stay as they are.

    A replacement goes whole into the piece where it starts; an insertion joins the piece before it.
    """
    text = "".join(pieces)
    ends = list(accumulate(map(len, pieces)))
    first = next((i for i, piece in enumerate(pieces) if piece), 0)
    local: dict[int, list[Splice]] = {}
    for start, end, replacement in splices:
        if not text:
            i = 0
        elif start == end:
            i = max(first, bisect_left(ends, start))
        else:
            i = max(first, bisect_right(ends, start))
        while True:
            begins = ends[i] - len(pieces[i])
            local.setdefault(i, []).append((max(start - begins, 0), min(end, ends[i]) - begins, replacement))
            if ends[i] >= end:
                break
            i, replacement = i + 1, ""
    new = list(pieces)
    for i, inside in local.items():
        new[i] = splice(pieces[i], inside)
    return new
