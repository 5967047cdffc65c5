"""Text that arrives in pieces. Each piece remembers where it is stored, so that it can be edited."""

from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from reccli.model import Json


class Field(NamedTuple):
    """A stored value, with the object and key that hold it. Those let an edit find its way back to the bytes."""

    value: Json
    holder: Json
    key: str
    event: int


class Repeat(NamedTuple):
    """A field that repeats pieces of text which came before it."""

    field: Field
    part: Hashable
    after: int  # how many pieces its part had by then


class StreamedText:
    """The pieces of one text: a reply, its reasoning, or a tool call's arguments."""

    __slots__ = ("null_field", "parts", "repeats")

    def __init__(self) -> None:
        self.parts: dict[Hashable, list[Field]] = {}
        self.repeats: list[Repeat] = []
        self.null_field: Field | None = None  # where text could go

    @property
    def pieces(self) -> list[Field]:
        pieces = []
        for part in self.parts.values():
            pieces += part
        return pieces

    @property
    def text(self) -> str:
        return text_of(self.pieces)

    def restated(self, texts: list[str]) -> Iterator[tuple[Repeat, slice | None]]:
        """Yield each repeat with the slice of pieces that it repeats, or with None.

        `texts` are the texts of the pieces.
        """
        spans, start = {}, 0
        for part, pieces in self.parts.items():
            spans[part] = slice(start, start + len(pieces))
            start += len(pieces)
        for repeat in self.repeats:
            candidates = []
            if repeat.after:  # the last piece, or its part so far
                start = spans[repeat.part].start
                candidates += [
                    slice(start + repeat.after - 1, start + repeat.after),
                    slice(start, start + repeat.after),
                ]
            if repeat.field.value:  # any part, or all of them
                candidates += [*spans.values(), slice(0, len(texts))]
            yield repeat, next((span for span in candidates if join(texts[span]) == repeat.field.value), None)


def text_of(pieces: Iterable[Field]) -> str:
    return join([piece.value for piece in pieces])


def join(texts: Iterable[str]) -> str:
    text = "".join(texts)
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")  # rejoins split surrogate pairs
