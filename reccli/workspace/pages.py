"""Saves the page that `--html` asks for."""

from pathlib import Path

from reccli.errors import ReccliError, about
from reccli.project import own_files


def write_page(file: str, page: str) -> None:
    """Write an HTML page. `--html a.json b.json` leaves out the page's name, and must not cost a recording."""
    path = Path(file)
    with about(file):
        if path.suffix not in (".html", ".htm") and own_files.is_something_else(path, b"<!doctype"):
            raise ReccliError("it exists and is not an HTML page", "Give --html the name of the page to write.")
        path.write_bytes(page.encode())
