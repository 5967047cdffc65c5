"""The HTML views, which make one self-contained page. The page has no script, and its policy forbids every request."""

from collections.abc import Iterable
from importlib.resources import files

from reccli.render.html.parts import escape

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def page(title: str, sections: Iterable[str]) -> str:
    style = files(__name__).joinpath("page.css").read_text("utf-8")
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n<link rel="icon" href="data:,">\n'
        f"<title>{escape(title)}</title>\n<style>\n{style}</style>\n<main>\n{''.join(sections)}</main>\n</html>\n"
    )
