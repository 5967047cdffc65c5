"""Rewrites text that is split over chunks, for `edit`, `replace`, `redact` and `mv`.

Chunks that no splice touches stay as they are. Repeats of the text are rewritten too, and the logprobs of changed text
are dropped.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise

from reccli.dialects.common.builders import ChoiceBuilder, Logprobs
from reccli.dialects.common.streamed_text import Field, StreamedText, join
from reccli.errors import Refused
from reccli.model import Json, Location
from reccli.plurals import counted
from reccli.recording import texts, token_alignment
from reccli.recording.exchanges import LocatedExchange
from reccli.recording.texts import StoredText
from reccli.wire.patches import Edit, Put, children, walk
from reccli.wire.splices import Splice, recut

Finder = Callable[[str], list[Splice]]


class Rewriter:
    """Collects the edits of one exchange's document."""

    def __init__(self, located: LocatedExchange) -> None:
        self.edits: list[Edit] = []
        self.dropped_tokens = 0
        self.stranded_repeats = 0  # that match no stretch of the streamed text, and so could not follow
        self._stored = located.stored
        self._holders: dict[int, Location] = {}  # by identity, those of the event that was last looked into
        self._dropped: set[int] = set()

    def rewrite(self, choice: ChoiceBuilder, streamed: StreamedText, splices: list[Splice]) -> None:
        pieces = streamed.pieces
        if not pieces and streamed.null_field:
            pieces = [streamed.null_field]
        old, halves = _with_whole_characters([piece.value for piece in pieces])
        new = recut(old, splices)
        changed = {i for i in range(len(pieces)) if new[i] != old[i]}
        for pair in halves + halves[::-1]:  # two halves of one character are rewritten together
            if changed & pair:
                changed |= pair
        events = self._follow(streamed, old, new)
        repeats = {(id(repeat.field.holder), repeat.field.key) for repeat in streamed.repeats}
        for i in sorted(changed):
            if (id(pieces[i].holder), pieces[i].key) not in repeats:  # a piece may be stored only within a repeat
                self.put(pieces[i], new[i])
            events.add(pieces[i].event)
        for groups in (choice.logprobs, choice.repeated_logprobs):
            self._drop_stale(groups, streamed.text, splices, events)

    def replace_everywhere(self, choice: ChoiceBuilder, find: Finder) -> None:
        """Replace what `find` finds in every text, and drop the tokens that spell it."""
        for streamed in choice.all_texts():
            if splices := find(streamed.text):
                self.rewrite(choice, streamed, splices)
        self.drop_spelling(choice.logprobs, find)
        self.drop_spelling(choice.repeated_logprobs, find)

    def rewrite_unread(self, streamed: StreamedText, splices: list[Splice]) -> None:
        """Rewrite a stream that no dialect reads."""
        self.rewrite(ChoiceBuilder(), streamed, splices)

    def drop_prompt_spelling(self, located: LocatedExchange, find: Finder) -> None:
        for reply in located.replies:
            if reply.prompt_logprobs:
                self.drop_spelling([reply.prompt_logprobs], find)

    def drop_spelling(self, groups: list[Logprobs], find: Finder) -> None:
        if not groups:
            return
        for text_of in (_token_text, _token_bytes):
            spelled = list(map(text_of, groups))
            for i in _touched(spelled, find("".join(spelled))):
                self._drop(groups[i])

    def put(self, field: Field, value: Json) -> None:
        self.edits.append((self.locate(field), Put(value)))

    def locate(self, field: Field) -> Location:
        location = self.locate_if_stored(field)
        if location is None:
            raise Refused("part of this text is stored as a number or as data", "Use `reccli set` on it.")
        return location

    def locate_if_stored(self, field: Field) -> Location | None:
        """Return where a field is in the document, or None if a dialect made it up from other values."""
        event = self._stored.response.events[field.event]
        if isinstance(event, str):
            return self._stored.locate(field.event)
        if id(field.holder) not in self._holders:
            self._holders = dict(_objects(event, self._stored.locate(field.event)))
        if id(field.holder) not in self._holders:
            return None
        return (*self._holders[id(field.holder)], field.key)

    def _follow(self, streamed: StreamedText, old: list[str], new: list[str]) -> set[int]:
        """Rewrite the repeats, and return the events that they are in."""
        events = set()
        for repeat, span in streamed.restated(old):
            if span is None:
                self.stranded_repeats += bool(repeat.field.value)
            elif (following := join(new[span])) != repeat.field.value:
                self.put(repeat.field, following)
                events.add(repeat.field.event)
        return events

    def _drop_stale(self, groups: list[Logprobs], text: str, splices: list[Splice], events: set[int]) -> None:
        tokens, owners = [], []
        for group in groups:
            tokens += group.tokens
            owners += [group] * len(group.tokens)
            if group.field.event in events:
                self._drop(group)
        stretches = token_alignment.align(text, tokens)
        spelled = sum(len(stretch) for stretch, position in stretches if position is not None)
        if spelled * 2 < len(text):  # the tokens are another text's
            return
        replaced = [splice for splice in splices if splice[0] < splice[1]]
        for i in _touched([stretch for stretch, _ in stretches], replaced):
            if (position := stretches[i][1]) is not None:
                self._drop(owners[position])

    def _drop(self, group: Logprobs) -> None:
        if id(group) not in self._dropped:
            self._dropped.add(id(group))
            self.dropped_tokens += len(group.tokens)
            self.put(group.field, [] if isinstance(group.field.value, list) else None)


def _objects(value: Json, location: Location) -> Iterator[tuple[int, Location]]:
    yield id(value), location
    for key, child in children(value):
        if child and type(child) in (dict, list):
            yield from _objects(child, (*location, key))


def _with_whole_characters(pieces: list[str]) -> tuple[list[str], list[set[int]]]:
    """Return the pieces with each split surrogate pair joined in its first piece, and the indices of those pieces."""
    pieces, halves = [*pieces], []
    for i, j in pairwise([i for i, text in enumerate(pieces) if text]):
        if "\ud800" <= pieces[i][-1:] <= "\udbff" and "\udc00" <= pieces[j][0] <= "\udfff":
            pieces[i], pieces[j] = join([pieces[i], pieces[j][0]]), pieces[j][1:]
            halves.append({i, j})
    return pieces, halves


def _touched(pieces: Sequence[str], splices: Sequence[Splice]) -> set[int]:
    ends = list(accumulate(map(len, pieces)))
    touched: set[int] = set()
    for start, end, _ in splices:
        touched.update(range(bisect_right(ends, start), bisect_right(ends, end - 1) + 1))
    return touched


def _token_text(group: Logprobs) -> str:
    return "".join([token.text for token in group.tokens])


def _token_bytes(group: Logprobs) -> str:
    """Return the text that some tokens' `bytes` fields spell, which may say more than the tokens' own text does."""
    characters = []
    for location, value in walk(group.field.value):
        is_own_token = len(location) <= 3  # and not an alternative
        if location[-1:] == ("bytes",) and isinstance(value, list) and is_own_token:
            characters += [chr(byte) for byte in value if type(byte) is int and 0 <= byte < 256]
    return "".join(characters)


def dropped_note(count: int) -> list[str]:
    if not count:
        return []
    return [f"dropped {counted(count, 'logprob')} that no longer described the text"]


def list_streamed_fields(exchanges: Iterable[LocatedExchange]) -> Iterator[Field]:
    """Yield the pieces of the texts that dialects read, and their repeats."""
    for located in exchanges:
        for choice in located.builders:
            for streamed in choice.all_texts():
                yield from streamed.pieces
                yield from (repeat.field for repeat in streamed.repeats)


def list_unread_streams(exchanges: Sequence[LocatedExchange]) -> Iterator[tuple[Location, StreamedText]]:
    """Yield the streams that no dialect reads, given all the exchanges that were read from one body."""
    fields = [*list_streamed_fields(exchanges), *list_logprob_fields(exchanges)]
    return texts.list_streams(exchanges[0].stored, fields)


def list_logprob_fields(exchanges: Iterable[LocatedExchange]) -> Iterator[Field]:
    for located in exchanges:
        for choice in located.builders:
            yield from (group.field for group in (*choice.logprobs, *choice.repeated_logprobs))
        yield from (reply.prompt_logprobs.field for reply in located.replies if reply.prompt_logprobs)


def is_split(streamed: StreamedText, splices: Iterable[Splice]) -> bool:
    """Tell whether any splice reaches over more than one piece."""
    ends = list(accumulate(len(piece.value) for piece in streamed.pieces))
    return any(bisect_right(ends, start) != bisect_right(ends, end - 1) for start, end, _ in splices if start < end)


def list_joined_texts(exchanges: Sequence[LocatedExchange]) -> Iterator[StoredText]:
    """Yield each text that no one string holds: streamed pieces of any event type, and what logprobs spell."""
    rewriter = Rewriter(exchanges[0])

    def stored_at(field: Field, text: str) -> StoredText:
        return StoredText(rewriter.locate_if_stored(field) or ("response", "body"), text)

    for located in exchanges:
        token_lists = [[reply.prompt_logprobs] for reply in located.replies if reply.prompt_logprobs]
        for choice in located.builders:
            token_lists += [choice.logprobs, choice.repeated_logprobs]
            for streamed in choice.all_texts():
                if len(pieces := streamed.pieces) > 1:
                    yield stored_at(next((piece for piece in pieces if piece.value), pieces[0]), streamed.text)
        for groups in filter(None, token_lists):
            for text_of in (_token_text, _token_bytes):
                yield stored_at(groups[0].field, "".join(map(text_of, groups)))
    for location, streamed in list_unread_streams(exchanges):
        yield StoredText(location, streamed.text)
