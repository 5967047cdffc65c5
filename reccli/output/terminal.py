"""Writes blocks as terminal text, in a form that can also be read without colour."""

from collections.abc import Sequence
from typing import assert_never

from rich.cells import cell_len

from reccli.output import change_text, word_diff, words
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
from reccli.output.screen import Screen, Span, cut

_STYLES = {"plain": "", "dim": "dim", "warning": "yellow", "success": "bold green", "failure": "bold red"}
_LONGEST_VALUE = 600
_LONGEST_MINOR_VALUE = 150


def write(screen: Screen, blocks: Sequence[Block]) -> None:
    """Print blocks with a blank line between them, except below a heading and above a list."""
    needs_gap = False
    for block in blocks:
        if needs_gap and not isinstance(block, FileList):
            screen.line()
        _write_block(screen, block)
        needs_gap = not isinstance(block, Heading | SideNames)


def _write_block(screen: Screen, block: Block) -> None:
    match block:
        case Title():
            screen.paragraph([(block.text, "bold")], "")
        case Heading():
            screen.line((block.text, "bold"))
        case SideNames():
            screen.heading(" against ".join(block.names))
        case Sentence():
            screen.paragraph([("".join(map(plain_text, block.parts)), _STYLES[block.tone])], "")
        case Fields():
            screen.fields(block.rows)
        case Table():
            screen.table(block.columns, [list(map(plain_text, row)) for row in block.rows], "  ", whole=block.is_whole)
        case FileList():
            _write_list(screen, block, "  ")
        case FileLists():
            _write_lists(screen, block)
        case Changes():
            _write_changes(screen, block)
        case _:
            assert_never(block)


def _write_lists(screen: Screen, block: FileLists) -> None:
    is_shortened = any(len(each.first_items) < len(each.items) for each in block.lists)
    screen.line((block.title, "bold"), (" (--full lists them all)" if is_shortened else "", "dim"))
    for each in block.lists:
        screen.line(f"  {each.title}", (f"  {len(each.items):,}", "dim"))
        _write_list(screen, each, "    ")


def _write_list(screen: Screen, block: FileList, indent: str) -> None:
    for item in block.first_items:
        name = item.file
        if screen.fit:
            name = cut(words.short_hashes(name), screen.width - len(indent), keep_end=True)
        screen.line(indent, name)
        if item.note:
            screen.paragraph([(item.short_note, "dim")], f"{indent}  ")


def _write_changes(screen: Screen, block: Changes) -> None:
    """Print changes. Those that fit on one line stand together, and the excerpts of one text share a title."""
    for note in block.notes:
        screen.paragraph([(note, "dim")], "    ")
    is_after_a_line, last_title = False, None
    for change in block.changes:
        line = _as_one_line(change, screen.width)
        if not (line and is_after_a_line):
            screen.line()
        if line:
            screen.paragraph(line, "", "  ")
        else:
            if change.kind != "excerpt" or change.title != last_title:
                screen.paragraph([(change.title, "bold"), (change.note, "dim")], "")
            _write_values(screen, change, full=block.full)
        is_after_a_line, last_title = bool(line), change.title
    if block.omitted:
        screen.paragraph([(f"… {block.omitted}", "dim")], "")


def _as_one_line(change: Change, width: int) -> list[Span] | None:
    head = [(change.title, "bold"), ("  ", "")]
    if change.measures:
        return [*head, (change.measures, "")]
    if change.is_text:
        return None
    if change.new is None:
        line = [*head, (f"- {change.old}", "red")]
    elif change.old is None:
        line = [*head, (f"+ {change.new}", "green")]
    else:
        line = [*head, (change.old, "red"), (" → ", ""), (change.new, "green"), (change.note, "dim")]
    if sum(cell_len(text) for text, _ in line) > width:
        return None
    return line


def _write_values(screen: Screen, change: Change, *, full: bool) -> None:
    old, new = change.old or "", change.new or ""
    if change.is_text:
        word_diff.show(screen, old, new, full=full, is_excerpt=change.kind == "excerpt")
        return
    if not full:
        longest = _LONGEST_MINOR_VALUE if change.kind == "minor value" else _LONGEST_VALUE
        old, new = change_text.cut_around_difference(old, new, longest)
    if change.old is not None:
        screen.paragraph([(old, "red")], word_diff.MINUS)
    if change.new is not None:
        screen.paragraph([(new, "green")], word_diff.PLUS)
