"""Makes text safe for a page. Every recorded string goes through `escape`."""

import html

from reccli.output import words

_SIDE_COLOURS = 6  # as page.css has them


def escape(text: str) -> str:
    return html.escape(words.safe(text))


def tag(name: str, text: str, css_class: str = "") -> str:
    attribute = f' class="{css_class}"' if css_class else ""
    return f"<{name}{attribute}>{escape(text)}</{name}>"


def side_class(index: int) -> str:
    """Return the CSS class that gives a side its colour."""
    return f"s{index % _SIDE_COLOURS}"
