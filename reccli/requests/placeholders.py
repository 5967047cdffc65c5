"""Lets a stored `REDACTED` match a live value: a whole field, or within a text one run without white space."""

import re
from dataclasses import replace
from typing import NamedTuple

from reccli.meaning.masks import Masks
from reccli.model import Json, Location, Request
from reccli.requests import addresses
from reccli.secrets.shapes import PLACEHOLDER
from reccli.wire import json_text, multipart
from reccli.wire.patches import Put, apply, gather, lookup, strings


class Blanks(NamedTuple):
    """The texts of a stored request that hold a placeholder."""

    url: str | None
    in_body: tuple[tuple[Location, str], ...]

    def fill(self, live: Request, masks: Masks) -> Request | None:
        """Return a live request with these texts in place of its own, or None if its own do not fit them."""
        if self.url and not _fits_url(self.url, live.url or ""):
            return None
        for location, stored in self.in_body:
            if not _fits(stored, lookup([live.body], *location), masks):
                return None
        edits = [(location, Put(stored)) for location, stored in self.in_body]
        return replace(live, url=self.url or live.url, body=apply([live.body], gather(edits))[0])


def find_blanks(stored: Request) -> Blanks | None:
    url = addresses.without_origin(stored.url or "")
    in_body = tuple((location, text) for location, text in strings([stored.body]) if PLACEHOLDER in text)
    is_in_url = PLACEHOLDER in _spell_address(url)
    return Blanks(url if is_in_url else None, in_body) if is_in_url or in_body else None


def _fits_url(stored: str, live: str) -> bool:
    return _fits_text(_spell_address(stored), _spell_address(live), r"[^/&]+")


def _spell_address(url: str) -> str:
    address = addresses.read_address(url)
    return "/".join(address.resource) + "?" + "&".join(map("=".join, address.query))


def _fits(stored: Json, live: Json, masks: Masks) -> bool:
    if stored == PLACEHOLDER:
        return live is not None
    if isinstance(stored, dict) and isinstance(live, dict):
        return stored.keys() == live.keys() and all(_fits(stored[key], live[key], masks) for key in stored)
    if isinstance(stored, list) and isinstance(live, list):
        return len(stored) == len(live) and all(_fits(old, new, masks) for old, new in zip(stored, live, strict=True))
    if not isinstance(stored, str) or not isinstance(live, str):
        return bool(stored == live)
    if stored.startswith(("{", "[")) and isinstance(parsed := json_text.parse_or_keep(stored), dict | list):
        return _fits(parsed, json_text.parse_or_keep(live), masks)  # as a tool call's arguments are
    if (old := multipart.boundary(stored)) and (new := multipart.boundary(live)):
        live = live.replace(new, old)
    if _fits_text(stored, live):
        return True
    return bool(masks) and _fits_text(masks.hide_in_text(stored), masks.hide_in_text(live))


def _fits_text(stored: str, live: str, run: str = r"\S+") -> bool:
    first, *others = stored.split(PLACEHOLDER)
    if not live.startswith(first):  # as is usual, and compiling a long text is slow
        return False
    pattern = "".join(run + re.escape(part) for part in others)
    return bool(re.fullmatch(pattern, live.removeprefix(first)))
