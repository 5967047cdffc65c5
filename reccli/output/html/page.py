"""Wraps sections into a self-contained page. Its policy forbids every request, and every script but the grid's."""

import base64
import hashlib
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path

from reccli.errors import ReccliError, about
from reccli.output.html.markup import escape
from reccli.project import own_files

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def build(title: str, sections: Iterable[str], *, has_grid: bool = False) -> str:
    style = files("reccli.output.html").joinpath("page.css").read_text("utf-8")
    policy, script = _POLICY, ""
    if has_grid:
        code = files("reccli.output.html").joinpath("grid.js").read_text("utf-8")
        policy += f"; script-src 'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"
        script = f'<script type="module">{code}</script>\n'
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n<link rel="icon" href="data:,">\n'
        f"<title>{escape(title)}</title>\n<style>\n{style}</style>\n<main>\n{''.join(sections)}</main>\n{script}</html>\n"
    )


def write_page(file: str, page: str) -> None:
    """Write an HTML page. `--html a.json b.json` leaves out the page's name, and must not cost a recording."""
    path = Path(file)
    with about(file):
        if path.suffix not in (".html", ".htm") and own_files.is_something_else(path, b"<!doctype"):
            raise ReccliError("it exists and is not an HTML page", "Give --html the name of the page to write.")
        path.write_bytes(page.encode())
