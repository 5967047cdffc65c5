"""Replaces a value wherever it is in a recording, in any string or split over chunks. `redact` and `mv` use this."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from reccli.model import Json
from reccli.recording.exchanges import LocatedExchange
from reccli.recording.reading import Recording
from reccli.rewrite import split_text
from reccli.rewrite.split_text import Finder, Rewriter
from reccli.wire.json_patch import refine
from reccli.wire.patches import Edit, Patch, apply, gather


class Replacement(NamedTuple):
    patches: dict[int, Patch]
    dropped_tokens: int


# Given a document and the exchanges that were read from it, this returns the edits of its single strings.
StringEditor = Callable[[Json, Sequence[LocatedExchange]], Iterable[Edit]]


def plan_replacement(recording: Recording, find: Finder, in_strings: StringEditor) -> Replacement:
    """Return the patches that replace a value throughout a recording.

    `find` is given each reassembled text, and `in_strings` is then given each document, to edit single strings.
    """
    patches, dropped = {}, 0
    for position, exchanges in recording.located_by_position.items():
        rewriter = _rewrite_joined_texts(exchanges, find)
        dropped += rewriter.dropped_tokens
        document = exchanges[0].stored.document
        first = refine(document, gather(rewriter.edits))
        if patch := gather([((), first), *in_strings(apply(document, first), exchanges)]):
            patches[position] = patch
    return Replacement(patches, dropped)


def _rewrite_joined_texts(exchanges: Sequence[LocatedExchange], find: Finder) -> Rewriter:
    rewriter = Rewriter(exchanges[0])
    for located in exchanges:
        for choice in located.builders:
            rewriter.replace_everywhere(choice, find)
        rewriter.drop_prompt_spelling(located, find)
    for _, streamed in split_text.list_unread_streams(exchanges):
        if split_text.is_split(streamed, splices := find(streamed.text)):
            rewriter.rewrite_unread(streamed, splices)
    return rewriter
