"""The blocks that a view builds a report from. They hold plain text, and know nothing of any format.

`terminal.py`, `markdown.py` and `html/writer.py` each write every one of them, and do all the escaping. The blocks that
only a page can show, such as plots, are in `html/blocks.py`.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from reccli.output.screen import Column, abridge

_LONGEST_NOTE = 150


class Recorded(NamedTuple):
    """Text from a recording. Markdown sets it as code, so that it cannot become a link or mention someone."""

    text: str


Inline: TypeAlias = str | Recorded
Tone: TypeAlias = Literal["plain", "dim", "warning", "success", "failure"]
ChangeKind: TypeAlias = Literal["value", "minor value", "text", "excerpt"]


def plain_text(inline: Inline) -> str:
    return inline.text if isinstance(inline, Recorded) else inline


class Title(NamedTuple):
    text: str


class Heading(NamedTuple):
    text: str


class SideNames(NamedTuple):
    """The heading of a comparison: the names of A, B and any further sides."""

    names: Sequence[str]


class Sentence(NamedTuple):
    parts: Sequence[Inline]
    tone: Tone = "plain"


class Fields(NamedTuple):
    """Names with their values. A row with no value is left out."""

    rows: Sequence[tuple[str, str | None]]


class Table(NamedTuple):
    """A table whose first column names its rows."""

    columns: Sequence[Column]
    rows: Sequence[Sequence[Inline]]
    by_side: bool = False  # each further column is a side, and a page gives it that side's colour
    is_whole: bool = False  # a terminal cuts no cell to fit


class Item(NamedTuple):
    file: str
    note: str = ""
    link: str = ""  # the anchor of a block on the same page

    @property
    def short_note(self) -> str:
        return abridge(self.note, _LONGEST_NOTE)


class FileList(NamedTuple):
    """Files, each with a note. A page folds them all under the title, and the other formats show the first few."""

    title: str
    items: Sequence[Item]
    most: int | None = None

    @property
    def first_items(self) -> Sequence[Item]:
        return self.items[: self.most]


class FileLists(NamedTuple):
    """Several lists under one title, each with its own title and its count."""

    title: str
    lists: Sequence[FileList]


class Change(NamedTuple):
    """An old and a new value. A value is None if that side lacks it.

    Values are compared whole. A text, and an excerpt of a longer text, are compared word by word or line by line.
    """

    title: str
    old: str | None
    new: str | None
    kind: ChangeKind = "value"
    measures: str = ""  # figures that say more than the values, such as the cosine of two vectors
    note: str = ""

    @property
    def is_text(self) -> bool:
        return self.kind in ("text", "excerpt")


class Changes(NamedTuple):
    changes: Sequence[Change]
    notes: Sequence[str] = ()  # these come before the changes
    omitted: str = ""  # a phrase on the changes that are not listed
    full: bool = False  # shorten no value


Block: TypeAlias = Title | Heading | SideNames | Sentence | Fields | Table | FileList | FileLists | Changes
