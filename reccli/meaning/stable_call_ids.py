"""Gives tool calls stable ids, in the replies that make the calls and in the requests that repeat them."""

import re
from collections.abc import Iterator

from reccli.containers.protocol import NameState, StoredExchange
from reccli.meaning.stable_values import Ids
from reccli.model import Location
from reccli.recording.ids import WORD, words_in_requests
from reccli.recording.reading import Recording
from reccli.recording.turns import Conversation
from reccli.wire.patches import Edit, Put, strings

_ID_KEY = re.compile(r"(?:^|_)id$|Id$")
_DISTINCTIVE = 12  # an id this long can be told from other text wherever it stands


def find_unchangeable(conversation: Conversation) -> set[str]:
    """Return the ids that must stay because a misnamed file repeats them.

    Replay may still find such a file by its live request, and its new name could not be worked out.
    """
    misnamed = []
    for recording in conversation.recordings:
        if recording.naming and recording.naming.state not in (NameState.RIGHT, NameState.NOT_A_KEY):
            misnamed += recording.documents
    return words_in_requests(misnamed)


def renumber(conversation: Conversation, ids: Ids, *, keep: set[str]) -> dict[str, str]:
    """Return the new id of each tool call in the files that were asked for, by its old id."""
    new_ids = {}
    for recording in conversation.recordings:
        if recording.file in conversation.wanted:
            for old, seed in _calls(recording):
                if old not in keep and (new := ids.stable(old, seed)) != old:
                    new_ids[old] = new
    return new_ids


def _calls(recording: Recording) -> Iterator[tuple[str, str]]:
    for exchange in recording.exchanges:
        for choice in exchange.choices:
            for call in choice.tool_calls:
                if call.id:
                    yield call.id, f"call {Ids.seed(exchange)}"


def edits(recording: Recording, new_ids: dict[str, str]) -> dict[int, list[Edit]]:
    """Return the edits that put the new ids into a recording, by the position of each exchange that has any."""
    found = {}
    for position, stored in enumerate(recording.stored.exchanges):
        if new_ids and (exchange_edits := list(_edits(stored, new_ids))):
            found[position] = exchange_edits
    return found


def _edits(stored: StoredExchange, new_ids: dict[str, str]) -> Iterator[Edit]:
    def quoted(word: re.Match[str]) -> str:
        if len(word[0]) < _DISTINCTIVE:
            return word[0]
        return new_ids.get(word[0], word[0])

    def is_an_id_field(location: Location, text: str) -> bool:
        return text in new_ids and bool(_ID_KEY.search(str(location[-1])))

    for location, text in strings(stored.document["request"], ("request",)):
        if is_an_id_field(location, text):
            yield location, Put(new_ids[text])
        elif (replaced := WORD.sub(quoted, text)) != text:
            yield location, Put(replaced)
    for number, event in enumerate(stored.response.events):
        for location, text in strings(event, stored.locate(number)):
            if is_an_id_field(location, text):
                yield location, Put(new_ids[text])
