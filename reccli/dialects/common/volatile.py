"""The kinds of field that change from one recording to the next while the answer stays the same.

A dialect lists its own in `VOLATILE`, as dotted paths from an event, in which `*` is any item. Nothing else is noise.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto

from reccli.model import Json, Location
from reccli.wire.patches import REMOVE, apply, children, gather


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
        """The word that `diff` prints for this kind of noise."""
        return _WORDS[self]


ID_KINDS = (Noise.ID, Noise.MINOR_ID, Noise.HANDLE)
_WORDS = {
    **dict.fromkeys(ID_KINDS, "ids"),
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
    """Return a table of volatile fields repeated under several prefixes. A prefix is empty, or ends with a dot."""
    found = {}
    for prefix in prefixes:
        for path, noise in table.items():
            found[prefix + path] = noise
    return found


def find(body: Json, table: Mapping[str, Noise]) -> Iterator[tuple[Location, Noise, Json]]:
    """Yield the location, kind and value of each field of a body that the table lists, unless it is null."""
    return find_in_events([body], table, lambda _: ())


def without(body: Json, table: Mapping[str, Noise]) -> Json:
    """Return a body without the fields that the table lists, whether they have a value or are null."""
    removals = []
    for path in table:
        removals += [(location, REMOVE) for location, _ in _follow(body, path.split("."))]
    return apply(body, gather(removals))


def find_in_events(
    events: Sequence[Json], table: Mapping[str, Noise], locate: Callable[[int], Location]
) -> Iterator[tuple[Location, Noise, Json]]:
    present = set().union(*(event for event in events if isinstance(event, dict)))
    paths = [(path.split("."), noise) for path, noise in table.items() if path.partition(".")[0] in present]
    for number, event in enumerate(events):
        if not isinstance(event, dict):
            continue
        start = locate(number)
        for steps, noise in paths:
            if (value := event.get(steps[0])) is None:
                continue
            if len(steps) == 1:  # as for the id and the time that every chunk has
                yield (*start, *steps), noise, value
            else:
                yield from (((*start, *at), noise, inner) for at, inner in _follow(event, steps) if inner is not None)


def _follow(event: Json, steps: list[str]) -> list[tuple[Location, Json]]:
    found: list[tuple[Location, Json]] = [((), event)]
    for step in steps:
        parents, found = found, []
        for location, parent in parents:
            if step == "*":
                found += [((*location, key), child) for key, child in children(parent)]
            elif isinstance(parent, dict) and step in parent:
                found.append(((*location, step), parent[step]))
    return found
