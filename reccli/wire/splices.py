"""The smallest replacements that turn one text into another, and how to carry them into an encoded form."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import AnyStr, TypeAlias

Splice: TypeAlias = tuple[int, int, str]

WORDS = re.compile(r"\w+|\W")
LINES = re.compile(r"[^\n]*\n|[^\n]+")
WINDOW = 8192


def splice(text: AnyStr, splices: Iterable[tuple[int, int, AnyStr]]) -> AnyStr:
    """Apply replacements that do not overlap."""
    parts: list[AnyStr] = []
    position = 0
    for start, end, replacement in sorted(splices, key=lambda item: item[:2]):
        parts.append(text[position:start] + replacement)
        position = end
    return text[:0].join(parts) + text[position:]


def changed_ranges(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int, int, int]]:
    """The index ranges, old then new, that lie outside a longest common subsequence."""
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
    """Align window by window, so that time stays linear. Only the first half of each alignment is trusted."""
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
    """Word-sized replacements in `old` that give `new`."""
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
    old_words, new_words = WORDS.findall(old), WORDS.findall(new)
    starts = list(accumulate(map(len, old_words), initial=offset))
    return [
        (starts[i], starts[i_end], "".join(new_words[j:j_end]))
        for i, i_end, j, j_end in changed_ranges(old_words, new_words)
    ]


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


def respell(
    source: str, new: str, escapes: re.Pattern[str], decode: Callable[[str], str], encode: Callable[[str], str]
) -> str:
    """Make escaped `source` spell `new`, keeping its own spelling wherever the text is unchanged.

    `escapes` has one group, and matches each run of the source that does not stand for itself.
    """
    units = escapes.split(source)  # literal and escaped runs, by turns
    values = list(units)
    values[1::2] = map(decode, units[1::2])
    new_values = recut(values, differences("".join(values), new))
    rewritten = []
    for i, (unit, old, value) in enumerate(zip(units, values, new_values, strict=True)):
        if value == old:
            rewritten.append(unit)
        elif i % 2 and value.startswith(old):
            rewritten.append(unit + encode(value[len(old) :]))
        else:
            rewritten.append(encode(value))
    return "".join(rewritten)
