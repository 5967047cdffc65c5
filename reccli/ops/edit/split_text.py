"""Rewrite text that is split over chunks. `edit`, `redact` and `mv` all come through here.

Chunks that no splice touches stay as they are, repeats of the text follow, and logprobs of changed text are dropped.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise

from reccli.dialects.assembler import ChoiceBuilder, Logprobs, Piece, Repeat, StreamedText, join
from reccli.model import Json, Location
from reccli.ops import confidence
from reccli.recording.exchanges import LocatedExchange
from reccli.wire.patches import Edit, Put, walk
from reccli.wire.splices import Splice, recut

Finder = Callable[[str], list[Splice]]


class Rewriter:
    """Collects the edits of one exchange's document."""

    def __init__(self, reading: LocatedExchange) -> None:
        self.edits: list[Edit] = []
        self.dropped_tokens = 0
        self.stranded_repeats = 0  # that match no stretch of the streamed text, and so could not follow
        self._capture = reading.capture
        self._events = reading.capture.response.events
        self._holders: dict[int, dict[int, Location]] = {}
        self._dropped: set[int] = set()

    def rewrite(self, draft: ChoiceBuilder, strand: StreamedText, splices: list[Splice]) -> None:
        pieces = strand.pieces or ([strand.null_field] if strand.null_field else [])
        old, halves = _with_whole_characters([piece.text for piece in pieces])
        new = recut(old, splices)
        changed = {i for i in range(len(pieces)) if new[i] != old[i]}
        for pair in halves + halves[::-1]:  # two halves of one character are rewritten together
            changed |= pair if changed & pair else set()
        for i in changed:
            self._put(pieces[i], new[i])
        events = {pieces[i].event for i in changed} | self._follow(strand, old, new)
        self._drop_stale(draft, strand.text, splices, events)

    def replace_everywhere(self, draft: ChoiceBuilder, find: Finder) -> None:
        """Replace what `find` finds in every strand, and drop the tokens that spell it."""
        for strand in draft.all_texts():
            if splices := find(strand.text):
                self.rewrite(draft, strand, splices)
        for groups in (draft.logprobs, draft.repeated_logprobs):
            for spelling in (_token_text, _token_bytes) if groups else ():
                texts = [spelling(group) for group in groups]
                if splices := find("".join(texts)):
                    for i in _touched(texts, splices):
                        self._drop(groups[i])

    def _follow(self, strand: StreamedText, old: list[str], new: list[str]) -> set[int]:
        """Rewrite the repeats, and return the events that they are in."""
        events = set()
        starts = dict(zip(strand.parts, accumulate(map(len, strand.parts.values()), initial=0), strict=False))
        for repeat in strand.repeats:
            text = repeat.piece.text
            spans = _candidates(repeat, strand, starts, len(old))
            span = next((span for span in spans if join(old[span]) == text), None)
            if span is None:
                self.stranded_repeats += bool(text)
            elif (following := join(new[span])) != text:
                self._put(repeat.piece, following)
                events.add(repeat.piece.event)
        return events

    def _drop_stale(self, draft: ChoiceBuilder, text: str, splices: list[Splice], events: set[int]) -> None:
        for groups in (draft.logprobs, draft.repeated_logprobs):
            owners = [group for group in groups for _ in group.tokens]
            stretches = confidence.align(text, [token for group in groups for token in group.tokens])
            spelled = sum(len(stretch) for stretch, i in stretches if i is not None)
            if spelled * 2 >= len(text):  # the tokens are this strand's
                replaced = [splice for splice in splices if splice[0] < splice[1]]
                for i in _touched([stretch for stretch, _ in stretches], replaced):
                    if (position := stretches[i][1]) is not None:
                        self._drop(owners[position])
            for group in groups:
                if group.event in events:
                    self._drop(group)

    def _drop(self, group: Logprobs) -> None:
        if id(group) not in self._dropped:
            self._dropped.add(id(group))
            self.dropped_tokens += len(group.tokens)
            self._put(group, [] if isinstance(group.holder[group.key], list) else None)

    def _put(self, place: Piece | Logprobs, value: Json) -> None:
        if place.event not in self._holders:
            inside = walk(self._events[place.event], self._capture.locate(place.event))
            self._holders[place.event] = {id(item): location for location, item in inside if isinstance(item, dict)}
        self.edits.append(((*self._holders[place.event][id(place.holder)], place.key), Put(value)))


def _with_whole_characters(texts: list[str]) -> tuple[list[str], list[set[int]]]:
    """Move the second half of a split surrogate pair to the piece that has the first. Also says which pieces."""
    texts, halves = [*texts], []
    for i, j in pairwise([i for i, text in enumerate(texts) if text]):
        if "\ud800" <= texts[i][-1:] <= "\udbff" and "\udc00" <= texts[j][0] <= "\udfff":
            texts[i], texts[j] = join([texts[i], texts[j][0]]), texts[j][1:]
            halves.append({i, j})
    return texts, halves


def _candidates(repeat: Repeat, strand: StreamedText, starts: dict[Json, int], count: int) -> Iterator[slice]:
    """The runs of pieces that a repeat may stand for: the last piece, its part so far, any part, or all of them."""
    if repeat.after:
        end = starts[repeat.part] + repeat.after
        yield from (slice(end - 1, end), slice(starts[repeat.part], end))
    if repeat.piece.text:
        yield from (slice(start, start + len(strand.parts[part])) for part, start in starts.items())
        yield slice(0, count)


def _touched(texts: Sequence[str], splices: Sequence[Splice]) -> set[int]:
    ends = list(accumulate(map(len, texts)))
    return {i for start, end, _ in splices for i in range(bisect_right(ends, start), bisect_right(ends, end - 1) + 1)}


def _token_text(group: Logprobs) -> str:
    return "".join(token.text for token in group.tokens)


def _token_bytes(group: Logprobs) -> str:
    """Tokens also spell themselves as lists of bytes, which may say more than their text does."""
    stored = walk(group.holder[group.key])
    lists = (value for at, value in stored if at[-1:] == ("bytes",) and isinstance(value, list) and len(at) <= 3)
    return "".join(chr(byte) for value in lists for byte in value if type(byte) is int and 0 <= byte < 256)
