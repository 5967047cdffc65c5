"""The blocks that only a page can show. A page can also hold all those of `output/blocks.py`."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from reccli.model import Token
from reccli.output.blocks import Block


class Passage(NamedTuple):
    """Text that keeps its line breaks, such as a message."""

    text: str
    style: Literal["", "dim", "call", "warning"] = ""
    folds: bool = False  # if it is long, only its start shows until it is opened


class ShadedText(NamedTuple):
    """A reply with each token shaded by its probability."""

    text: str
    tokens: Sequence[Token]
    parting: int | None = None  # the position at which it parts from another reply


class LogprobPlot(NamedTuple):
    """Logprob by position, with a line for each side."""

    series: Sequence[Sequence[Token]]
    parting: int | None = None


class Bar(NamedTuple):
    label: str
    length: float  # from 0 to 1
    figure: str
    link: str = ""  # the anchor of a block on the same page


class BarChart(NamedTuple):
    bars: Sequence[Bar]


class Panel(NamedTuple):
    title: str
    subtitle: str
    blocks: Sequence["PageBlock"]


class SideBySide(NamedTuple):
    """A panel for each of A, B and any further sides."""

    panels: Sequence[Panel]


class Section(NamedTuple):
    blocks: Sequence["PageBlock"]


class Folded(NamedTuple):
    """Blocks that show once their title is opened, or a link to their anchor is followed."""

    title: str
    note: str
    blocks: Sequence["PageBlock"]
    anchor: str


class Cell(NamedTuple):
    """One model's answer to one prompt."""

    answer: str
    source: str
    faults: Sequence[str]
    difference: str = ""  # from A's answer
    note: str = ""


class GridRow(NamedTuple):
    label: str
    prompt: str
    cells: dict[int, Cell]  # by side, from 0; a side that was not asked has none


class Grid(NamedTuple):
    """Prompts by models, which a reader can filter, search and open. Its page must be built with `has_grid`."""

    names: Sequence[str]
    rows: Sequence[GridRow]


class Written(NamedTuple):
    """What the writer has already made of some blocks, so that the recordings behind them could be freed."""

    markup: str


PageBlock: TypeAlias = (
    Block | Grid | Passage | ShadedText | LogprobPlot | BarChart | SideBySide | Section | Folded | Written
)
