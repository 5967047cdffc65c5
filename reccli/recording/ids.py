"""Finds the ids that responses hand out, and the requests that repeat them.

The ids change with every recording, but the links do not.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from reccli.dialects.common.volatile import ID_KINDS
from reccli.model import Json
from reccli.recording.exchanges import LocatedExchange
from reccli.wire.literals import Literals
from reccli.wire.patches import strings

WORD = re.compile(r"[\w-]+")
_LONGEST_ID = 256
_SHORTEST = 6  # anything shorter could be in a request by chance


class IssuedId(NamedTuple):
    exchange: int
    label: str  # which of that exchange's ids it is


def issued_ids(exchanges: Sequence[LocatedExchange]) -> dict[str, list[IssuedId]]:
    found: dict[str, list[IssuedId]] = {}
    for located in exchanges:
        number = located.exchange.number
        for position, id_ in enumerate(dict.fromkeys(_own_ids(located)), 1):
            found.setdefault(id_, []).append(IssuedId(number, f"id {position}"))
        for choice in located.exchange.choices:
            for position, call in enumerate(choice.tool_calls, 1):
                if call.id:
                    found.setdefault(call.id, []).append(IssuedId(number, f"call {position}"))
    return found


def _own_ids(located: LocatedExchange) -> Iterator[str]:
    for _, _, value in located.volatile_fields(ID_KINDS):
        if isinstance(value, str) and len(value) >= _SHORTEST:
            yield value


def list_issued(exchanges: Sequence[LocatedExchange]) -> list[str]:
    """Return the ids that some exchanges hand out, in order, so that they line up with those of a re-recording."""
    return [id_ for id_ in issued_ids(exchanges) if len(id_) >= _SHORTEST]


def words_in_requests(documents: Iterable[Json]) -> set[str]:
    """Return every word in the documents' requests that could be an id."""
    words: set[str] = set()
    for text in _request_texts(documents):
        words.update(_words(text))
    return words


def repeated_in_requests(ids: set[str], documents: Iterable[Json]) -> set[str]:
    """Return those of the ids that the documents' requests repeat.

    Unlike `words_in_requests`, this does not cut every image into words.
    """
    if not ids:
        return set()
    literals, found = Literals(ids), set[str]()
    for text in _request_texts(documents):
        if any(id_ not in found for _, id_ in literals.find(text)):
            found.update(ids.intersection(_words(text)))
    return found


def _request_texts(documents: Iterable[Json]) -> set[str]:
    texts: set[str] = set()
    for document in documents:
        texts.update(text for _, text in strings(document["request"]))
    return texts


def _words(text: str) -> list[str]:
    """Return the words of a text, and also the whole text, since an id may have other characters too."""
    return [*WORD.findall(text), text[:_LONGEST_ID]]


def with_ids(text: str, replacements: Mapping[str, str]) -> str:
    return WORD.sub(lambda word: replacements.get(word[0], word[0]), text)
