"""Replaces a value wherever it is in a recording, in any string or split over chunks. `redact` and `mv` use this."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from reccli.model import Json
from reccli.ops.edit.split_text import Finder, Rewriter
from reccli.recording.reading import Recording
from reccli.wire.json_patch import refine
from reccli.wire.patches import Edit, Patch, apply, gather


@dataclass(frozen=True)
class Replacement:
    patches: dict[int, Patch]
    dropped_tokens: int


def plan_replacement(recording: Recording, find: Finder, in_strings: Callable[[Json], Iterable[Edit]]) -> Replacement:
    """Return the patches that replace a value throughout a recording.

    `find` is given each reassembled text, and `in_strings` is then given each document, to edit single strings.
    """
    split: dict[int, list[Edit]] = {}
    dropped = 0
    for located in recording.located:
        rewriter = Rewriter(located)
        for choice in located.builders:
            rewriter.replace_everywhere(choice, find)
        for reply in located.replies:
            if reply.prompt_logprobs:
                rewriter.drop_spelling([reply.prompt_logprobs], find)
        split.setdefault(located.position, []).extend(rewriter.edits)
        dropped += rewriter.dropped_tokens
    patches = {}
    for position, document in enumerate(recording.documents):
        first = refine(document, gather(split.get(position, ())))
        if patch := gather([((), first), *in_strings(apply(document, first))]):
            patches[position] = patch
    return Replacement(patches, dropped)
