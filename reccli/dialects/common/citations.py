"""Reads the sources that a reply cites. Every API nests them differently, but nearly all use the same few keys."""

from reccli.model import Citation, Json
from reccli.wire.patches import strings

_URL_KEYS = ("url", "uri")
_TITLE_KEYS = ("title", "document_title", "filename", "file_id")
_QUOTE_KEYS = ("cited_text", "text", "snippet", "quote")


def read(stored: Json) -> Citation:
    if isinstance(stored, str):
        return Citation(stored, None, None, stored)
    texts: dict[Json, str] = {}
    for location, text in strings(stored):
        texts.setdefault(location[-1], text)
    return Citation(_first(texts, _URL_KEYS), _first(texts, _TITLE_KEYS), _first(texts, _QUOTE_KEYS), stored)


def _first(texts: dict[Json, str], keys: tuple[str, ...]) -> str | None:
    for key in keys:
        if key in texts:
            return texts[key]
    return None
