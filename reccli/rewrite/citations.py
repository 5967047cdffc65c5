"""Moves the offsets of citations along with an edited text, so that each goes on marking the same words."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from reccli.dialects.common.streamed_text import text_of
from reccli.model import Json, Location
from reccli.recording import writing
from reccli.recording.exchanges import LocatedExchange
from reccli.recording.reading import Recording
from reccli.wire.patches import Edit, Put, gather, lookup, strings, walk
from reccli.wire.splices import differences

_CITATION_KEY = re.compile(r"(?i)annotation|citation|grounding")
_STARTS = ("start_index", "startIndex", "start", "start_char_index", "index")
_ENDS = ("end_index", "endIndex", "end", "end_char_index")
_IN_BYTES = ("startIndex", "endIndex")  # Gemini counts UTF-8 bytes, and the others count characters
_QUOTES = ("text", "cited_text")
_TEXTS = ("text", "content")
_INTO_A_DOCUMENT = ("document_index", "documentIndex")


class _TextChange(NamedTuple):
    old: str
    new: str

    def in_units_of(self, citation: Json) -> "_TextChange":
        """Return both texts with one character for each unit that a citation's offsets count."""
        if citation.keys().isdisjoint(_IN_BYTES):
            return self
        return _TextChange(*(text.encode("utf-8", "replace").decode("latin-1") for text in self))


def follow(old: Recording, new: Recording) -> Recording:
    """Return an edited recording with its citations' offsets corrected."""
    if new is old or len(new.located) != len(old.located):
        return new
    edits: dict[int, list[Edit]] = {}
    for before, after in zip(old.located, new.located, strict=True):
        edits.setdefault(before.position, []).extend(_in_exchange(before, after, new.keys_in(after.position)))
    return writing.rewrite(new, {position: gather(found) for position, found in edits.items()})


def _in_exchange(before: LocatedExchange, after: LocatedExchange, keys: Iterable[str]) -> Iterator[Edit]:
    old, new = before.stored.document, after.stored.document
    citations = _find_citations(old) if _has_citation_key(keys) else []  # walking a long stream is slow
    if not citations:
        return
    of_replies = list(_list_reply_texts(before, after))
    quotable = [*of_replies, *_list_changed_strings(old, new)]
    beside = {location: _find_text_beside(old, new, location) for location, _ in citations}
    for location, citation in citations:
        if quote := next((citation[key] for key in _QUOTES if isinstance(citation.get(key), str)), None):
            marked = _find_quoted(citation, quote, filter(None, [beside[location], *quotable]))
        elif citation.keys().isdisjoint(_INTO_A_DOCUMENT):
            # A stream announces a citation apart from its text, and later repeats the two together.
            of_copies = [beside[place] for place, other in citations if other == citation]
            marked = next(filter(None, [beside[location], *of_copies, *of_replies]), None)
        else:
            continue
        if marked and lookup(new, *location):
            yield from _move_offsets(location, citation, marked.in_units_of(citation))


def _find_citations(document: Json) -> list[tuple[Location, Json]]:
    """Return each citation that has offsets, with its location."""
    return [(place, value) for place, value in walk(document) if _has_offsets(value) and _has_citation_key(place)]


def _has_citation_key(keys: Iterable[str | int]) -> bool:
    return any(isinstance(key, str) and _CITATION_KEY.search(key) for key in keys)


def _has_offsets(value: Json) -> bool:
    if not isinstance(value, dict):
        return False
    # A lone `index` is an offset only in a file's citation.
    if value.keys().isdisjoint(_ENDS) and "file_id" not in value:
        return False
    return any(type(value.get(key)) is int for key in (*_STARTS, *_ENDS))


def _list_reply_texts(before: LocatedExchange, after: LocatedExchange) -> Iterator[_TextChange]:
    """Yield the whole text of each choice that cites anything, and then each of its parts."""
    for old, new in zip(before.builders, after.builders, strict=False):
        if old.citations and "text" in old.texts and "text" in new.texts:
            yield _TextChange(old.text(), new.text())
            for part, pieces in old.texts["text"].parts.items():
                yield _TextChange(text_of(pieces), text_of(new.texts["text"].parts.get(part, ())))


def _list_changed_strings(old: Json, new: Json) -> Iterator[_TextChange]:
    for location, text in strings(old):
        if isinstance(changed := lookup(new, *location), str) and changed != text:
            yield _TextChange(text, changed)


def _find_text_beside(old: Json, new: Json, location: Location) -> _TextChange | None:
    """Return the text of the part or the message that holds a citation. A stream's delta has only a piece of one."""
    if "delta" in location:
        return None
    for length in range(len(location) - 1, 2, -1):
        for key in _TEXTS:
            text, changed = lookup(old, *location[:length], key), lookup(new, *location[:length], key)
            if text and isinstance(text, str) and isinstance(changed, str):
                return _TextChange(text, changed)
    return None


def _find_quoted(citation: Json, quote: str, candidates: Iterable[_TextChange]) -> _TextChange | None:
    """Return the first text in which a citation's offsets mark the words that it quotes."""
    start, end = _first_number(citation, _STARTS), _first_number(citation, _ENDS)
    wanted = _TextChange(quote, "").in_units_of(citation).old.strip()
    for candidate in candidates:
        if candidate.in_units_of(citation).old[start:end].strip() == wanted:
            return candidate
    return None


def _first_number(citation: Json, keys: Sequence[str]) -> int | None:
    return next((citation[key] for key in keys if type(citation.get(key)) is int), None)


def _move_offsets(location: Location, citation: Json, change: _TextChange) -> Iterator[Edit]:
    splices = differences(change.old, change.new)
    for key in (*_STARTS, *_ENDS):
        offset = citation.get(key)
        if type(offset) is not int:
            continue
        moved = offset
        for start, end, replacement in splices:
            if end < offset or (end == offset and (start < end or key in _STARTS)):
                moved += len(replacement) - (end - start)
            elif start < offset:  # the offset is inside words that were replaced, and takes in all of the new ones
                moved += start - offset + (len(replacement) if key in _ENDS else 0)
        yield (*location, key), Put(moved)
