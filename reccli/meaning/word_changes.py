"""Compares two texts word by word."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from reccli.wire.splices import changed_ranges

_WORDS = re.compile(r"[A-Za-z0-9À-ɏЀ-ӿ_]+|\s+|.", re.DOTALL)  # scripts without spaces go by character
_SHORTEST_ANCHOR = 4
_ALIKE = 0.5  # below this share of common text, the words that two texts share match by chance


@dataclass(frozen=True)
class Stretch:
    common: str
    removed: str = ""
    added: str = ""


def stretches(a: str, b: str) -> list[Stretch]:
    """Cut two texts into stretches. Each stretch has text that both share, followed by what differs."""
    old, new = _WORDS.findall(a), _WORDS.findall(b)
    found, position = [], 0
    for start, end, other_start, other_end in _merged(changed_ranges(old, new), old):
        found.append(
            Stretch("".join(old[position:start]), "".join(old[start:end]), "".join(new[other_start:other_end]))
        )
        position = end
    return [*found, Stretch("".join(old[position:]), "", "")]


def _merged(ranges: list[tuple[int, int, int, int]], old: list[str]) -> Iterator[tuple[int, int, int, int]]:
    """Join changes that only a space or a short word separates, since those match by chance."""
    open_range = None
    for start, end, other_start, other_end in ranges:
        if open_range and len("".join(old[open_range[1] : start]).strip()) < _SHORTEST_ANCHOR:
            open_range = (open_range[0], end, open_range[2], other_end)
            continue
        if open_range:
            yield open_range
        open_range = (start, end, other_start, other_end)
    if open_range:
        yield open_range


def share_in_common(found: list[Stretch]) -> float:
    common = 2 * sum(len(stretch.common) for stretch in found)
    return common / max(1, common + sum(len(stretch.removed) + len(stretch.added) for stretch in found))


def are_alike(found: list[Stretch]) -> bool:
    return share_in_common(found) >= _ALIKE


def are_related(found: list[Stretch]) -> bool:
    """Tell whether one text is a version of the other: they are alike, or one is the other with a passage added."""
    changes = [stretch for stretch in found if stretch.removed or stretch.added]
    is_one_passage = len(changes) == 1 and not (changes[0].removed and changes[0].added)
    return are_alike(found) or (is_one_passage and any(stretch.common for stretch in found))
