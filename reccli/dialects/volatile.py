"""The kinds of field that change from one recording to the next without the answer changing.

A dialect lists its own in `VOLATILE`, as dotted paths from an event, in which `*` is any item. Nothing else is noise.
"""

from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, auto

from reccli.model import Json, Location
from reccli.wire.patches import children, lookup


class Noise(Enum):
    ID = auto()
    TIME = auto()
    DURATION = auto()
    # `normalize` waits for `--all` with these.
    MINOR_ID = auto()
    MINOR_TIME = auto()
    FINGERPRINT = auto()
    PADDING = auto()
    TIMINGS = auto()
    # It never touches these, since a client may act on them.
    HANDLE = auto()  # the id of something that later requests refer to
    DEADLINE = auto()
    EVENT_NUMBER = auto()
    HEADERS = auto()  # an SDK's copy of the response's headers, which are judged as headers

    @property
    def word(self) -> str:
        """What `diff` calls it."""
        return _WORDS[self]


_WORDS = {
    Noise.ID: "ids",
    Noise.MINOR_ID: "ids",
    Noise.HANDLE: "ids",
    Noise.TIME: "times",
    Noise.MINOR_TIME: "times",
    Noise.DEADLINE: "times",
    Noise.DURATION: "timings",
    Noise.TIMINGS: "timings",
    Noise.FINGERPRINT: "fingerprints",
    Noise.PADDING: "padding",
    Noise.EVENT_NUMBER: "chunking",
    Noise.HEADERS: "headers",
}

LLAMA_CPP_TIMINGS = {"timings": Noise.TIMINGS, "prompt_progress.time_ms": Noise.TIMINGS}
BEDROCK_TIMINGS = {
    "amazon-bedrock-invocationMetrics.invocationLatency": Noise.TIMINGS,
    "amazon-bedrock-invocationMetrics.firstByteLatency": Noise.TIMINGS,
}


def under(prefixes: Iterable[str], table: Mapping[str, Noise]) -> dict[str, Noise]:
    """The same fields in several places. A prefix is empty, or ends with a dot."""
    found = {}
    for prefix in prefixes:
        for path, noise in table.items():
            found[prefix + path] = noise
    return found


def find(event: Json, table: Mapping[str, Noise], location: Location = ()) -> Iterator[tuple[Location, Noise, Json]]:
    """The fields of an event that a table names."""
    if not isinstance(event, dict):
        return
    for path, noise in table.items():
        if path.partition(".")[0] in event:
            for place, value in _follow(event, path.split("."), location):
                yield place, noise, value


def _follow(value: Json, steps: list[str], location: Location) -> Iterator[tuple[Location, Json]]:
    if value is None:
        return
    if not steps:
        yield location, value
    elif steps[0] == "*":
        for key, child in children(value):
            yield from _follow(child, steps[1:], (*location, key))
    else:
        yield from _follow(lookup(value, steps[0]), steps[1:], (*location, steps[0]))
