"""Writes blocks as GitHub's Markdown. Recorded text goes only into code spans and fences, where it has no effect."""

import re
from collections.abc import Sequence
from typing import assert_never

from reccli.output import change_text, words
from reccli.output.blocks import (
    Block,
    Change,
    Changes,
    Fields,
    FileList,
    FileLists,
    Heading,
    Inline,
    Recorded,
    Sentence,
    SideNames,
    Table,
    Title,
)
from reccli.output.screen import Column
from reccli.wire.splices import changed_ranges

_LONGEST_VALUE = 600


def write(blocks: Sequence[Block]) -> str:
    """Return blocks with a blank line between them, except above a list."""
    lines: list[str] = []
    for block in blocks:
        if lines and not isinstance(block, FileList):
            lines.append("")
        lines += _lines(block)
    return "\n".join(lines) + "\n"


def fold(title: str, parts: Sequence[str]) -> list[str]:
    """Return written parts, with one before and one after them that fold them away under a title."""
    return [f"<details><summary>{_escape(title)}</summary>\n", *parts, "</details>\n"]


def table_row(cells: Sequence[Inline]) -> str:
    row = "|"
    for cell in cells:
        row += " |" if cell == "" else f" {_inline(cell)} |"
    return row


def _lines(block: Block) -> list[str]:
    match block:
        case Title():
            return [f"**{_escape(block.text)}**"]
        case Heading():
            return [f"### {_escape(block.text)}"]
        case SideNames():
            return [f"### {' against '.join(map(_code, block.names))}"]
        case Sentence():
            text = "".join(map(_inline, block.parts))
            return [f"**{text}**" if block.tone in ("success", "failure") else text]
        case Fields():
            rows = [(name, value) for name, value in block.rows if value]
            return _table(Table([Column(""), Column("")], rows))
        case Table():
            return _table(block)
        case FileList():
            return _items(block)
        case FileLists():
            return _lists(block)
        case Changes():
            return _changes(block)
        case _:
            assert_never(block)


def _inline(inline: Inline) -> str:
    return _code(inline.text) if isinstance(inline, Recorded) else _escape(inline)


def _escape(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~]", r"\\\g<0>", words.one_line(text))


def _code(text: str) -> str:
    text = words.one_line(text).replace("|", "\\|")
    if "`" not in text:
        return text and f"`{text}`"
    ticks = _backticks(text, 1)
    return f"{ticks} {text} {ticks}"


def _backticks(text: str, least: int) -> str:
    """Return a run of backticks that is longer than any in the text."""
    longest = max(map(len, re.findall("`*", text)))
    return "`" * max(least, longest + 1)


def _table(table: Table) -> list[str]:
    titles = [column.title[:1].upper() + column.title[1:] for column in table.columns]
    rules = ["--:" if column.right else "---" for column in table.columns]
    return [table_row(titles), f"|{'|'.join(rules)}|", *map(table_row, table.rows)]


def _items(block: FileList) -> list[str]:
    return [f"- {_code(item.file)} {_code(item.short_note)}".rstrip() for item in block.first_items]


def _lists(block: FileLists) -> list[str]:
    lines = []
    for each in block.lists:
        lines.append(f"- {_escape(each.title)}: {len(each.items):,}")
        lines += [f"  {line}" for line in _items(each)]
    folded = fold(block.title, ["\n".join(lines) + "\n"])
    return "\n".join(folded).removesuffix("\n").split("\n")


def _changes(block: Changes) -> list[str]:
    lines = [f"  {words.one_line(note)}" for note in block.notes]
    for change in block.changes:
        lines.append(f"@@ {words.one_line(change.title)} @@ {words.one_line(change.measures)}".rstrip())
        lines += _line_diff(change, full=block.full)
    if block.omitted:
        lines.append(f"  … {words.one_line(block.omitted)}")
    fence = _backticks("\n".join(lines), 3)
    return [f"{fence}diff", *lines, fence]


def _line_diff(change: Change, *, full: bool) -> list[str]:
    old, new = change.old or "", change.new or ""
    if not full:
        old, new = change_text.cut_around_difference(old, new, _LONGEST_VALUE)
    old_lines = [] if change.old is None else words.safe(old).split("\n")
    new_lines = [] if change.new is None else words.safe(new).split("\n")
    lines, position = [], 0
    for start, end, other_start, other_end in changed_ranges(old_lines, new_lines):
        lines += [f"  {line}" for line in old_lines[position:start]]
        lines += [f"- {line}" for line in old_lines[start:end]]
        lines += [f"+ {line}" for line in new_lines[other_start:other_end]]
        position = end
    lines += [f"  {line}" for line in old_lines[position:]]
    return lines
