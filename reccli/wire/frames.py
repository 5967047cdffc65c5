"""The result of parsing a body, which is the same for every framing."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from reccli.errors import Refused
from reccli.model import Json, Problem
from reccli.wire.json_patch import patch_bytes
from reccli.wire.patches import Patch, Put

DONE = "[DONE]"  # how OpenAI's streams end


def _unwritable(_: Patch) -> bytes:
    raise Refused("this body has no bytes of its own to change")


class Frames(NamedTuple):
    framing: str
    value: Json  # for a stream, the list of its events
    write: Callable[[Patch], bytes] = _unwritable
    is_stream: bool = False
    problems: Sequence[Problem] = ()
    stops: Collection[int] = ()  # how many events preceded each `[DONE]`
    failures: Collection[int] = ()  # the events that the framing itself labels as errors
    data: bytes = b""  # the unpacked body
    packing: Sequence[str] = ()  # the layers that were around it, outermost first
    packed: bytes = b""  # the body with those layers
    starts: Sequence[int] = ()  # in SSE or a log, the offset of the line that holds each event
    names: Mapping[int, str] = {}  # in SSE, what the `event:` field calls each event that has one

    @property
    def events(self) -> Sequence[Json]:
        """The body's events. A body that is not a stream counts as one event."""
        if isinstance(self.value, list):
            return self.value
        return [self.value]


def event_patches(patch: Patch) -> dict[int, Patch]:
    if not isinstance(patch, dict):
        raise Refused("a stream cannot be replaced or removed whole", "Address its events, as in $.response.body[0].")
    return patch


def rewrite_event(data: bytes, patch: Patch, *, is_text: bool) -> bytes:
    if not is_text:
        return patch_bytes(data, patch)
    if isinstance(patch, Put) and isinstance(patch.value, str):
        return patch.value.encode("utf-8", "surrogateescape")
    raise Refused("this event is text, not JSON", "Give it a string.")


def unreadable(place: str, cause: str) -> Problem:
    return Problem("unreadable-event", f"{place} could not be read: {cause}")
