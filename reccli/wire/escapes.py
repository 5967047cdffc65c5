"""Gives an escaped text a new value, and keeps the text's own spelling wherever the value is unchanged."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from reccli.wire.splices import Splice, changed_ranges, differences, recut, splice

BLOCK = 1 << 16

_OUTSIDE_ANY_ESCAPE = re.compile(r"(?<=[^\\]{10})(?<=\w)(?=\w)")


def respell(
    source: str,
    new: str,
    escapes: re.Pattern[str],
    decode: Callable[[str], str],
    encode: Callable[[str], str],
    *,
    keeps_escapes: bool = True,
) -> str:
    """Return the escaped `source` changed to spell `new`.

    `escapes` has one group, and matches each run of the source that does not stand for itself. A body can have millions
    of those, so the source is taken in blocks, and only the blocks that change are taken apart. Unless it
    `keeps_escapes`, a run that new text joins is spelled anew with that text.
    """
    decode = cache(decode)
    blocks = list(_blocks(source))
    old_values = ["".join(_decoded(escapes.split(block), decode)) for block in blocks]
    new_values = [new]
    if len(blocks) > 1:
        new_values = recut(old_values, _narrow_differences("".join(old_values), new))
    for i, value in enumerate(new_values):
        if value != old_values[i]:
            blocks[i] = value and _respelled(escapes.split(blocks[i]), value, decode, encode, keeps_escapes)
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


def _respelled(
    runs: list[str], new: str, decode: Callable[[str], str], encode: Callable[[str], str], keeps_escapes: bool
) -> str:
    old_values = _decoded(runs, decode)
    new_values = recut(old_values, _narrow_differences("".join(old_values), new))
    rewritten = []
    for i, (run, old, value) in enumerate(zip(runs, old_values, new_values, strict=True)):
        if value == old:
            rewritten.append(run)
        elif i % 2 == 0:
            rewritten.append(_respell_literal(run, value, encode))
        elif keeps_escapes and value.startswith(old):
            rewritten.append(run + encode(value[len(old) :]))
        else:
            rewritten.append(encode(value))
    return "".join(rewritten)


def _respell_literal(run: str, value: str, encode: Callable[[str], str]) -> str:
    """Return a run of characters that stand for themselves, changed to spell `value`. Only new ones are encoded."""
    if run.isascii() and encode(run) == run:
        return encode(value)
    core = value.strip(" ")  # a space at either end may now touch a line break, and need an escape
    lead, _, tail = value.partition(core) if core else (value, "", "")
    splices = [(start, end, encode(text)) for start, end, text in _narrow_differences(run, core)]
    return encode(lead) + splice(run, splices) + encode(tail)


def _narrow_differences(old: str, new: str) -> list[Splice]:
    """Return the words that differ, or only their characters where those could be spelled in several ways.

    Some scripts put nothing between words, so that a whole sentence counts as one.
    """
    found = []
    for start, end, text in differences(old, new):
        if old[start:end].isascii():
            found.append((start, end, text))
            continue
        for i, i_end, j, j_end in changed_ranges(old[start:end], text):
            found.append((start + i, start + i_end, text[j:j_end]))
    return found
