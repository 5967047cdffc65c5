"""The three writers of blocks."""

import html
import re
from typing import get_args

import pytest

from reccli.output import markdown, terminal
from reccli.output.blocks import (
    Block,
    Change,
    Changes,
    Fields,
    FileList,
    FileLists,
    Heading,
    Item,
    Recorded,
    Sentence,
    SideNames,
    Table,
    Title,
)
from reccli.output.html import writer
from reccli.output.screen import Column, Screen

HOSTILE = "<img src=x>\x1b[2J|`tide`"
FILES = FileList(HOSTILE, [Item(HOSTILE, HOSTILE, HOSTILE)])
CHANGES = [Change(HOSTILE, HOSTILE, None), Change(HOSTILE, "a", HOSTILE, "text"), Change("", "", "", measures=HOSTILE)]
BLOCKS = [
    Title(HOSTILE),
    Heading(HOSTILE),
    SideNames([HOSTILE, HOSTILE]),
    Sentence([HOSTILE, Recorded(HOSTILE)], "failure"),
    Fields([("name", HOSTILE)]),
    Table([Column(HOSTILE.replace("\x1b", "")), Column("")], [[HOSTILE, Recorded(HOSTILE)]]),
    FILES,
    FileLists(HOSTILE, [FILES]),
    Changes(CHANGES, [HOSTILE], HOSTILE),
]


def on_terminal(blocks):
    lines = []
    terminal.write(Screen(lines.append, width=80, color=False, fit=True), blocks)
    return "".join(lines)


def test_every_kind_of_block_is_tried():
    assert set(map(type, BLOCKS)) == set(get_args(Block))


@pytest.mark.parametrize("block", BLOCKS, ids=lambda block: type(block).__name__)
def test_text_stays_text_in_every_format(block):
    shown, written, page = on_terminal([block]), markdown.write([block]), writer.write([block])
    for output in (shown, written, page):
        assert "tide" in output
        assert "\x1b" not in output
    assert "<img" not in page
    assert "<img src=x>" in html.unescape(page)
    outside_code = re.sub(r"(?s)\\.|(`+).*?(?<!`)\1(?!`)", "", written)
    assert "<img" not in outside_code


def test_a_table_has_a_column_for_each_of_any_number_of_sides():
    columns = [Column(""), *(Column(letter, right=True) for letter in "ABC")]
    blocks = [SideNames(["f16", "q8", "q4"]), Table(columns, [["errors", "0", "1", "12"]], by_side=True)]
    assert on_terminal(blocks).splitlines()[1:] == ["          A  B   C", "  errors  0  1  12"]
    assert markdown.write(blocks).endswith("| | A | B | C |\n|---|--:|--:|--:|\n| errors | 0 | 1 | 12 |\n")
    page = writer.write(blocks)
    assert "<dt>C</dt><dd>q4</dd>" in page
    assert '<td class="right s2">C</td>' in page


def test_only_a_page_lists_every_file():
    blocks = [FileLists("Examples", [FileList("errors", [Item("first"), Item("second")], most=1)])]
    assert on_terminal(blocks) == "Examples (--full lists them all)\n  errors  2\n    first\n"
    assert "\n- errors: 2\n  - `first`\n\n" in markdown.write(blocks)
    assert "second" in writer.write(blocks)
