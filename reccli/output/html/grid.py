"""Writes a grid of prompts by models. `grid.js` filters it and opens its cells, and never parses recorded text."""

from reccli.output import words
from reccli.output.html.blocks import Cell, Grid, GridRow
from reccli.output.html.markup import escape, side_class, tag

_PREVIEW = 120  # characters

_TOOLS = (
    '<div class="tools"><select aria-label="Filter"><option value="row">All prompts</option>'
    '<option value="has-fault">With a fault</option><option value="has-difference">With a disagreement</option>'
    '</select><input type="search" placeholder="Search prompts and answers" aria-label="Search"><output></output></div>'
)
_DIALOG = (
    '<dialog><form method="dialog"><button>Close</button></form><h3>prompt</h3><div class="text asked"></div>'
    '<div class="columns"></div></dialog>'
)


def write(grid: Grid) -> str:
    head = tag("div", "prompt", "dim")
    for index, name in enumerate(grid.names):
        head += tag("h2", f"{words.side_letter(index)} · {name}", side_class(index))
    rows = "".join(_row(row, len(grid.names)) for row in grid.rows)
    table = f'<div class="rows"><div class="head">{head}</div>{rows}</div>'
    return f'<div class="answers" style="--sides:{len(grid.names)}">{_TOOLS}{table}{_DIALOG}</div>'


def _row(row: GridRow, sides: int) -> str:
    classes = "row"
    if any(cell.faults for cell in row.cells.values()):
        classes += " has-fault"
    if any(cell.difference for cell in row.cells.values()):
        classes += " has-difference"
    cells = "".join(_cell(row.cells.get(index)) for index in range(sides))
    label = f'<div class="label" data-prompt="{escape(row.prompt)}">{tag("span", row.label[:_PREVIEW])}</div>'
    return f'<div class="{classes}">{label}{cells}</div>\n'


def _cell(cell: Cell | None) -> str:
    if cell is None:
        return tag("div", "not asked", "absent")
    state, mark = "", ""
    if cell.faults:
        state, mark = "fault", "✗ "
    elif cell.difference:
        state, mark = "differs", "≠ "
    notes = "\n".join(filter(None, [*cell.faults, cell.difference, cell.note]))
    data = f'data-answer="{escape(cell.answer)}" data-source="{escape(cell.source)}" data-notes="{escape(notes)}"'
    return f'<button class="cell {state}" {data}>{tag("span", mark + (cell.answer or notes)[:_PREVIEW])}</button>'
