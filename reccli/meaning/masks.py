"""Hides the values in a request that are new on every run, so that two requests can be compared without them."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from reccli import patterns
from reccli.model import Json, Location
from reccli.wire import jsonpath
from reccli.wire.patches import REMOVE, Edit, Put, apply, gather, strings
from reccli.wire.splices import splice

if TYPE_CHECKING:  # git's driver reads no settings, and starts for every file
    from reccli.project.settings import Settings, SettingsFinder

MASKED = "(masked)"


@dataclass(frozen=True)
class Masks:
    patterns: tuple[re.Pattern[str], ...] = ()
    paths: tuple[str, ...] = ()  # JSONPaths of whole fields, which start at the exchange's document or at the body

    def __bool__(self) -> bool:
        return bool(self.patterns or self.paths)

    def hide(self, url: str | None, body: Json) -> tuple[str | None, Json]:
        if not self:
            return url, body
        request = {"url": url, "body": body}
        edits: list[Edit] = []
        for location, text in strings(request):
            if (masked := self.hide_in_text(text)) != text:
                edits.append((location, Put(masked)))
        edits += [_hide_field(place) for place in self.locate_fields(request) if len(place) > 1 or place == ("url",)]
        request = apply(request, gather(edits))
        return request["url"], request["body"]

    def locate_fields(self, request: Json) -> list[Location]:
        """Return the places that the JSONPaths name in a request, which is an object with its `url` and `body`."""
        places: list[Location] = []
        for expression in self.paths:
            places += [location[1:] for location in jsonpath.locations(expression, {"request": request})]
            places += [("body", *location) for location in jsonpath.locations(expression, request["body"])]
        return places

    def hide_in_text(self, text: str) -> str:
        for pattern in self.patterns:
            text = splice(text, [(start, end, MASKED) for start, end in patterns.spans(pattern, text) if end > start])
        return text


def _hide_field(location: Location) -> Edit:
    """A parameter goes altogether, so that a request without it compares equal. Anything else keeps its place."""
    is_parameter = len(location) > 1 and all(isinstance(step, str) for step in location)
    return location, REMOVE if is_parameter else Put(MASKED)


def masks_for_file(settings: "SettingsFinder", path: str) -> Masks:
    return masks_from(settings.for_file(path))


def masks_from(settings: "Settings") -> Masks:
    return Masks(settings.mask_patterns, settings.mask_paths)
