"""Replace a piece of text wherever it is in a recording: in any string, or split over chunks and tokens."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from reccli.model import Json
from reccli.ops.edit.split_text import Finder, Rewriter
from reccli.plurals import counted
from reccli.recording.reading import Recording
from reccli.wire.json_patch import refine
from reccli.wire.patches import Edit, Patch, apply, gather


class Replacement(NamedTuple):
    patches: dict[int, Patch]
    dropped_tokens: int


def everywhere(recording: Recording, find: Finder, in_strings: Callable[[Json], Iterable[Edit]]) -> Replacement:
    """`find` is given each reassembled text; `in_strings` is then given each document, to edit single strings."""
    split: dict[int, list[Edit]] = {}
    dropped = 0
    for reading in recording.located:
        rewriter = Rewriter(reading)
        for draft in reading.choices:
            rewriter.replace_everywhere(draft, find)
        split.setdefault(reading.position, []).extend(rewriter.edits)
        dropped += rewriter.dropped_tokens
    patches = {}
    for position, document in enumerate(recording.documents):
        first = refine(document, gather(split.get(position, ())))
        if patch := gather([((), first), *in_strings(apply(document, first))]):
            patches[position] = patch
    return Replacement(patches, dropped)


def dropped_note(count: int) -> list[str]:
    return [f"dropped {counted(count, 'logprob')} that no longer described the text"] if count else []
