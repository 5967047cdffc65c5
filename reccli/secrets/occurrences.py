"""Lists where a file holds secrets. `check` reports the list, and `redact` makes it again to confirm its own work."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from reccli.dialects.common import vocabulary
from reccli.errors import Unread
from reccli.recording import texts
from reccli.recording.exchanges import LocatedExchange
from reccli.recording.reading import Recording
from reccli.recording.texts import StoredText
from reccli.rewrite import split_text
from reccli.secrets import conversation, in_text
from reccli.secrets.clues import Kind, Span
from reccli.secrets.search import Document, Policy, Search
from reccli.secrets.shapes import PLACEHOLDER
from reccli.wire import jsonpath
from reccli.wire.patches import walk
from reccli.wire.splices import splice

OUTSIDE = "text outside the exchanges"
_SMALLEST_NUMBER = 100_000


class Occurrence(NamedTuple):
    kind: Kind
    place: str  # for the user to read, and so without the value
    value: str


def mark(value: str) -> str:
    """Return a hash that tells one value from another, but is too short to give one away."""
    import hashlib  # it is slow to load, and most files have no secret

    return hashlib.sha256(value.encode("utf-8", "replace")).hexdigest()[:6]


def name_places(found: Iterable[Occurrence]) -> str:
    return jsonpath.name_first_few(occurrence.place for occurrence in found)


def start_search(policy: Policy, recording: Recording) -> Search:
    return Search(policy, map(as_document, recording.located_by_position.values()), recording.stored.credentials)


def as_document(exchanges: Sequence[LocatedExchange]) -> Document:
    """Return the document that some exchanges were read from."""
    return Document(exchanges[0].stored.document, partial(conversation.is_in_exchanges, exchanges))


def find_all(search: Search, recording: Recording) -> list[Occurrence]:
    """Return the secrets in a recording's strings, keys, numbers and joined pieces, and in the text around them."""
    in_bytes = cache(lambda: list(find_in_bytes(search, recording)))
    by_position = find_by_position(search, recording, has_leads=search.has_leads or bool(in_bytes()))
    found = [occurrence for of_one in by_position.values() for occurrence in of_one]
    if any(occurrence.kind is not Kind.ADDRESS for occurrence in found):  # the raw text would only repeat those
        return found
    return found + in_bytes()


def find_by_position(search: Search, recording: Recording, *, has_leads: bool = False) -> dict[int, list[Occurrence]]:
    """Return the secrets in each stored exchange. Single fields are searched only if something leads there."""
    found: dict[int, list[Occurrence]] = {}
    for position, exchanges in recording.located_by_position.items():
        found[position] = []
        hits: list[tuple[StoredText, Span]] = []
        if search.has_leads or has_leads:
            hits += _find_in_fields(search, exchanges)
            hits += find_in_keys(search, exchanges[0])
        for text in split_text.list_joined_texts(exchanges):
            hits += [(text, span) for span in search.find(text.text, in_conversation=True)]
        for text, span in hits:
            value = text.text[span.start : span.end]
            if recording.container.message_form.placeholder(value, text.location, PLACEHOLDER):
                found[position].append(Occurrence(span.kind, _name_place(search, text, span), value))
    return found


def _find_in_fields(search: Search, exchanges: Sequence[LocatedExchange]) -> Iterator[tuple[StoredText, Span]]:
    document = as_document(exchanges)
    for location, text, spans in search.find_in_document(document):
        yield from ((StoredText(location, text), span) for span in spans)
    if not search.policy.patterns:
        return
    times = {location for location, _, _ in exchanges[0].volatile_fields()}
    for location, value in walk(document.tree):
        if type(value) is int and value >= _SMALLEST_NUMBER and location not in times:
            digits = str(value)
            whole = [span for span in search.find(digits) if span.end - span.start == len(digits)]
            yield from ((StoredText(location, digits), span) for span in whole)


def find_in_keys(search: Search, located: LocatedExchange) -> Iterator[tuple[StoredText, Span]]:
    """Yield the secrets that are keys. A pattern that happens to match one of the API's own keys does not count."""
    keys = located.stored.list_keys()
    if not any(map(search.find, keys if search.policy.patterns else [" ".join(keys)])):  # a pattern may be anchored
        return  # as is usual, and finding the place of each key is slow
    for text in texts.list_strings_and_keys(located.stored):
        if text.is_key and len(text.location) > 2:
            spans = search.find(text.text, in_request=text.location[0] == "request")
            if spans and not vocabulary.is_api_name(text.text):
                yield from ((text, span) for span in spans)


def find_in_bytes(search: Search, recording: Recording) -> Iterator[Occurrence]:
    """Yield the secrets in the raw text of a file and of its bodies, which includes comments.

    Field names are not trusted here, since raw text does not show what holds a field.
    """
    parts: list[tuple[str, bytes]] = [
        (OUTSIDE, data) for data in (recording.decoded.data, *recording.attached.values())
    ]
    parts += [
        ("response.body", stored.response.data) for stored in recording.stored.exchanges if stored.response.packing
    ]
    for place, data in parts:
        text = data.decode("latin-1")
        for span in search.find_certain(text):
            yield Occurrence(span.kind, place, text[span.start : span.end])


def _name_place(search: Search, text: StoredText, span: Span) -> str:
    place = jsonpath.general_path(text.location)
    if inner := in_text.find_field_at(text.text, span.start):
        place += f" ({inner})"
    return splice(place, [(hit.start, hit.end, PLACEHOLDER) for hit in search.find(place)])  # a key may be the secret


def find_in_unread(policy: Policy, file: Unread) -> list[Occurrence]:
    """Search the text of a file that cannot be read as a recording."""
    found = []
    line, position = 1, 0
    for span in Search(policy).find(file.text):
        line, position = line + file.text.count("\n", position, span.start), span.start
        found.append(Occurrence(span.kind, f"line {line}", file.text[span.start : span.end]))
    return found
