"""Reads the rows of a test's `parametrize` marks, to tell which plain test a row was split into or merged from."""

import ast
import re
from typing import NamedTuple

from reccli.evidence.source.scopes import Definition

_WORD = re.compile(r"[^\W_]+")


class Row(NamedTuple):
    parameters: str  # its id in brackets, or nothing if only a run would show that
    values: tuple[str, ...]  # as code spells them, without quotes

    def count_values_in(self, code: str) -> int:
        return sum(bool(re.search(rf"(?<!\w){re.escape(value)}(?!\w)", code)) for value in self.values)

    def count_words_of_id_in(self, code: str) -> int:
        return len(set(_WORD.findall(self.parameters.lower())).intersection(_WORD.findall(code.lower())))


def list_marks(test: Definition) -> list[ast.Call]:
    calls = [each for each in test.decorator_list if isinstance(each, ast.Call)]
    return [call for call in calls if ast.unparse(call.func).endswith("parametrize")]


def list_rows(test: Definition) -> list[Row]:
    """Return the rows that are written out in a test's marks. With several marks, no row alone makes an id."""
    marks, found = list_marks(test), []
    for mark in marks:
        ids = _list_items(_find_keyword(mark, "ids"))
        for number, row in enumerate(_list_items(mark.args[1] if mark.args[1:] else _find_keyword(mark, "argvalues"))):
            cells = _list_cells(row)
            given = _find_keyword(row, "id") or (ids[number] if number < len(ids) else None)
            is_named_by_code = len(marks) > 1 or (not given and _find_keyword(mark, "ids"))
            constants = [node for cell in cells for node in ast.walk(cell) if isinstance(node, ast.Constant)]
            values = [ast.unparse(constant).strip("'\"") for constant in constants]
            parameters = "" if is_named_by_code else _spell_id([given] if given else cells)
            found.append(Row(parameters, tuple(filter(None, values))))
    return found


def _list_cells(row: ast.expr) -> list[ast.expr]:
    if isinstance(row, ast.Call) and ast.unparse(row.func).endswith("param"):
        return row.args
    return _list_items(row) or [row]


def _find_keyword(call: ast.expr, name: str) -> ast.expr | None:
    keywords = call.keywords if isinstance(call, ast.Call) else []
    return next((keyword.value for keyword in keywords if keyword.arg == name), None)


def _list_items(node: ast.expr | None) -> list[ast.expr]:
    return node.elts if isinstance(node, ast.List | ast.Tuple) else []


def _spell_id(parts: list[ast.expr]) -> str:
    words = [str(part.value) for part in parts if isinstance(part, ast.Constant)]
    spelled = "-".join(words)
    return f"[{spelled}]" if len(words) == len(parts) and spelled.isascii() and spelled.isprintable() else ""
