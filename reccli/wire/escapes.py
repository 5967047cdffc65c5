"""Gives an escaped text a new value, and keeps the text's own spelling wherever the value is unchanged."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from reccli.wire.splices import differences, recut

BLOCK = 1 << 16

_OUTSIDE_ANY_ESCAPE = re.compile(r"(?<=[^\\]{10})(?<=\w)(?=\w)")


def respell(
    source: str, new: str, escapes: re.Pattern[str], decode: Callable[[str], str], encode: Callable[[str], str]
) -> str:
    """Return the escaped `source` changed to spell `new`.

    `escapes` has one group, and matches each run of the source that does not stand for itself. A body can have millions
    of those, so the source is taken in blocks, and only the blocks that change are taken apart.
    """
    decode = cache(decode)
    blocks = list(_blocks(source))
    old_values = ["".join(_decoded(escapes.split(block), decode)) for block in blocks]
    new_values = [new]
    if len(blocks) > 1:
        new_values = recut(old_values, differences("".join(old_values), new))
    for i, value in enumerate(new_values):
        if value != old_values[i]:
            blocks[i] = value and _respelled(escapes.split(blocks[i]), value, decode, encode)
    return "".join(blocks)


def _blocks(source: str) -> Iterator[str]:
    start = 0
    while cut := _OUTSIDE_ANY_ESCAPE.search(source, start + BLOCK):
        yield source[start : cut.start()]
        start = cut.start()
    yield source[start:]


def _decoded(runs: list[str], decode: Callable[[str], str]) -> list[str]:
    """Decode a list of runs, which are literal and escaped by turns."""
    values = list(runs)
    values[1::2] = map(decode, runs[1::2])
    return values


def _respelled(runs: list[str], new: str, decode: Callable[[str], str], encode: Callable[[str], str]) -> str:
    old_values = _decoded(runs, decode)
    new_values = recut(old_values, differences("".join(old_values), new))
    rewritten = []
    for i, (run, old, value) in enumerate(zip(runs, old_values, new_values, strict=True)):
        if value == old:
            rewritten.append(run)
        elif i % 2 and value.startswith(old):
            rewritten.append(run + encode(value[len(old) :]))
        else:
            rewritten.append(encode(value))
    return "".join(rewritten)
