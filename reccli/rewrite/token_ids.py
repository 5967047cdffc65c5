"""Empties the lists of token ids that spell a text which an edit has changed, since any tokenizer can read them.

reccli has no tokenizer, so a whole list goes. The ids of a reply or a chunk whose text is unchanged stay.
"""

import re
from collections.abc import Iterable, Iterator

from reccli.model import Json, Location
from reccli.recording import writing
from reccli.recording.exchanges import LocatedExchange
from reccli.recording.reading import Recording
from reccli.rewrite import split_text
from reccli.wire.patches import Edit, Put, children, gather, identical, lookup, walk

_OF_THE_PROMPT = re.compile(r"(?i)(?:prompt|input)_?(?:token_?ids|tokens|ids)")
_OF_THE_REPLY = re.compile(r"(?i)token_?ids|tokens|(?:output|completion|generated|response)_?(?:token_?ids|tokens|ids)")
_OF_A_TOKENIZER = re.compile(r"(?i)token_?strs|\w*_token_logprobs")  # these have the tokens' texts
_OF_BOTH = "context"  # Ollama's, which the client sends back with its next request


def drop_stale(old: Recording, new: Recording) -> Recording:
    """Return an edited recording without the token ids that still spell its old text."""
    if new is old or len(new.located) != len(old.located):
        return new
    edits: dict[int, list[Edit]] = {}
    dropped: list[list[Json]] = []
    for before, after in zip(old.located, new.located, strict=True):
        sent_back = [each for each in _find_lists(after.stored.request, after.stored.request_at) if each[1] in dropped]
        stale = _find_stale(before, after, new.keys_in(after.position), goes_on_from_stale=bool(sent_back))
        for location, ids in [*sent_back, *stale]:
            edits.setdefault(after.position, []).append((location, Put([])))
            dropped.append(ids)
    return writing.rewrite(new, {position: gather(found) for position, found in edits.items()})


def note(with_ids: Recording, without: Recording) -> list[str]:
    return [] if without is with_ids else ["dropped the token ids that spelled the old text"]


def _find_stale(
    before: LocatedExchange, after: LocatedExchange, keys: Iterable[str], *, goes_on_from_stale: bool
) -> Iterator[tuple[Location, list[Json]]]:
    events = after.stored.response.events
    if not after.exchange.choices:
        if any(map(_names_tokens, keys)):
            yield from _find_in_other_call(before, after)
        return
    if lookup(after.stored.request, "echo") and before.exchange.choices != after.exchange.choices:
        prompt = lookup(after.stored.request, "prompt")
        if isinstance(prompt, list) and type(lookup(prompt, 0)) is int:
            yield (*after.stored.request_at, "prompt"), prompt
    if not any(map(_names_token_ids, keys)):
        return
    prompt_changed = goes_on_from_stale or _read_prompt(before) != _read_prompt(after)
    reply_changed = before.exchange.choices != after.exchange.choices
    unchanged = _list_unchanged_chunks(before, after)
    for number, event in enumerate(events):
        for location, ids in _find_lists(event, after.stored.locate(number)):
            key = _last_key(location)
            if key == _OF_BOTH:
                is_stale = prompt_changed or reply_changed
            elif _OF_THE_PROMPT.fullmatch(key):
                is_stale = prompt_changed
            else:
                is_stale = reply_changed and number not in unchanged
            if is_stale:
                yield location, ids


def _find_in_other_call(before: LocatedExchange, after: LocatedExchange) -> Iterator[tuple[Location, list[Json]]]:
    """Yield every list of tokens, in any form, of a changed exchange that is no completion, such as a tokenizer's."""
    old, new = before.stored, after.stored
    if identical([old.request, old.response.value], [new.request, new.response.value]):
        return
    for location, value in walk(new.document):
        key = location[-1] if location[1:2] == ("body",) else None
        if isinstance(key, str) and _names_tokens(key) and isinstance(value, list) and value:
            yield location, value


def _names_tokens(key: str) -> bool:
    return key != _OF_BOTH and bool(_names_token_ids(key) or _OF_A_TOKENIZER.fullmatch(key))


def _read_prompt(located: LocatedExchange) -> Json:
    prompt = located.exchange.prompt
    return (prompt.messages, prompt.tools) if prompt.messages else located.stored.request


def _list_unchanged_chunks(before: LocatedExchange, after: LocatedExchange) -> set[int]:
    """Return the events that hold a piece of text and are as they were. One without text may hold any piece's ids."""
    old, new = before.stored.response.events, after.stored.response.events
    with_text = {field.event for field in split_text.list_streamed_fields([after]) if field.value}
    return {number for number in with_text if number < len(old) and identical(old[number], new[number])}


def _find_lists(value: Json, location: Location) -> Iterator[tuple[Location, list[Json]]]:
    for key, child in children(value):
        place = (*location, key)
        if not (isinstance(child, list) and child and type(child[0]) is int):
            yield from _find_lists(child, place)
        elif _names_token_ids(_last_key(place)):
            yield place, child


def _last_key(location: Location) -> str:
    return next((step for step in reversed(location) if isinstance(step, str)), "")


def _names_token_ids(key: str) -> bool:
    return bool(key == _OF_BOTH or _OF_THE_PROMPT.fullmatch(key) or _OF_THE_REPLY.fullmatch(key))
