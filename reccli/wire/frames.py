"""What every framing makes of a body."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from reccli.errors import Refused
from reccli.model import Json, Problem
from reccli.wire.patches import Patch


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
    starts: Sequence[int] = ()  # in SSE, the offset of the line that holds each event


def event_patches(patch: Patch) -> dict[int, Patch]:
    if not isinstance(patch, dict):
        raise Refused("a stream cannot be replaced or removed whole", "Address its events, as in $.response.body[0].")
    return patch


def unreadable(place: str, cause: str) -> Problem:
    return Problem("unreadable-event", f"{place} was left out: {cause}")
