"""Writes blocks as HTML, for `page.py` to wrap."""

from collections.abc import Sequence
from typing import assert_never

from reccli.meaning import word_changes
from reccli.output import words
from reccli.output.blocks import (
    Block,
    Change,
    Changes,
    Fields,
    FileList,
    FileLists,
    Heading,
    Sentence,
    SideNames,
    Table,
    Title,
    plain_text,
)
from reccli.output.html import grid, tokens
from reccli.output.html.blocks import (
    BarChart,
    Folded,
    Grid,
    LogprobPlot,
    PageBlock,
    Passage,
    Section,
    ShadedText,
    SideBySide,
    Written,
)
from reccli.output.html.markup import escape, side_class, tag

_FOLD_AFTER = 600  # characters
_SHOWN_WHEN_FOLDED = 120


def write(blocks: Sequence[PageBlock]) -> str:
    return "".join(map(_page_block, blocks))


def _page_block(block: PageBlock) -> str:
    match block:
        case Passage():
            return _passage(block)
        case ShadedText():
            return tokens.shaded(block.text, block.tokens, block.parting)
        case LogprobPlot():
            return tokens.legend() + tokens.plot(block.series, block.parting)
        case BarChart():
            return _bar_chart(block)
        case SideBySide():
            return _side_by_side(block)
        case Section():
            return f"<section>{write(block.blocks)}</section>\n"
        case Folded():
            return _folded(block)
        case Grid():
            return grid.write(block)
        case Written():
            return block.markup
        case _:
            return _block(block)


def _block(block: Block) -> str:
    match block:
        case Title():
            return tag("h1", block.text)
        case Heading():
            return tag("h3", block.text)
        case SideNames():
            return _fields([(words.side_letter(index), name) for index, name in enumerate(block.names)])
        case Sentence():
            return tag("p", "".join(map(plain_text, block.parts)), "" if block.tone == "plain" else block.tone)
        case Fields():
            return _fields(block.rows)
        case Table():
            return _table(block)
        case FileList():
            return _list(block)
        case FileLists():
            return tag("h3", block.title) + "".join(map(_list, block.lists))
        case Changes():
            return _changes(block)
        case _:
            assert_never(block)


def _fields(rows: Sequence[tuple[str, str | None]]) -> str:
    items = [tag("dt", name) + tag("dd", value) for name, value in rows if value]
    return f"<dl>{''.join(items)}</dl>"


def _table(table: Table) -> str:
    alignments = ["right" if column.right else "left" for column in table.columns]
    head = tag("td", table.columns[0].title)
    for index, column in enumerate(table.columns[1:]):
        colour = side_class(index) if table.by_side else "dim"
        head += tag("td", column.title, f"{alignments[index + 1]} {colour}")
    rows = f"<tr>{head}</tr>"
    for name, *cells in table.rows:
        row = tag("th", plain_text(name))
        for cell, alignment in zip(cells, alignments[1:], strict=True):
            row += tag("td", plain_text(cell), alignment)
        rows += f"<tr>{row}</tr>"
    return f'<table class="figures">{rows}</table>'


def _list(block: FileList) -> str:
    items = ""
    for item in block.items:
        items += f"<li>{_link(item.file, item.link)} {tag('span', item.note, 'dim')}</li>"
    title = tag("summary", f"{block.title}: {len(block.items):,}")
    return f'<details class="files">{title}<ul>{items}</ul></details>'


def _link(text: str, anchor: str) -> str:
    if not anchor:
        return escape(text)
    return f'<a href="#{escape(anchor)}">{escape(text)}</a>'


def _changes(block: Changes) -> str:
    markup = "".join(tag("p", note, "dim") for note in block.notes)
    rows = [f"<tr>{tag('th', change.title)}<td>{_change(change)}</td></tr>" for change in block.changes]
    markup += f"<table>{''.join(rows)}</table>"
    if block.omitted:
        markup += tag("p", f"… {block.omitted}", "dim")
    return markup


def _change(change: Change) -> str:
    if change.measures:
        return escape(change.measures)
    old, new = change.old or "", change.new or ""
    if not change.is_text:
        return _marked(old, new) + escape(change.note)
    markup = ""
    for stretch in word_changes.stretches(old, new):
        markup += escape(stretch.common) + _marked(stretch.removed, stretch.added)
    return markup


def _marked(removed: str, added: str) -> str:
    return (removed and tag("del", removed)) + (added and tag("ins", added))


def _passage(passage: Passage) -> str:
    markup = tag("div", passage.text, f"text {passage.style}".rstrip())
    if not passage.folds or len(passage.text) <= _FOLD_AFTER:
        return markup
    return f"<details>{tag('summary', passage.text[:_SHOWN_WHEN_FOLDED] + ' …')}{markup}</details>"


def _bar_chart(chart: BarChart) -> str:
    markup = ""
    for bar in chart.bars:
        markup += f"<div>{_link(bar.label, bar.link)}</div>"
        markup += f'<div class="bar"><i style="width:{bar.length:.1%}"></i></div>'
        markup += tag("div", bar.figure, "dim")
    return f'<div class="bars">{markup}</div>'


def _side_by_side(block: SideBySide) -> str:
    markup = ""
    for index, panel in enumerate(block.panels):
        title = tag("h2", f"{words.side_letter(index)} · {panel.title}", side_class(index))
        markup += (
            f"<div><header>{title}{tag('p', panel.subtitle, 'dim')}</header><div>{write(panel.blocks)}</div></div>"
        )
    return f'<div class="columns">{markup}</div>'


def _folded(block: Folded) -> str:
    title = f"<summary>{tag('b', block.title)} {tag('span', block.note)}</summary>"
    return f'<details class="folded">{title}<div id="{escape(block.anchor)}">{write(block.blocks)}</div></details>'
