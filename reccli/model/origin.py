"""The note that `rerun` leaves with each of its results."""

from dataclasses import dataclass, field
from typing import NamedTuple


@dataclass(frozen=True)
class BodyEdit:
    """One `--set` or `--unset`. The note keeps only a checksum of the value, which may be a secret."""

    path: str
    checksum: str | None = None  # None for `--unset`
    text: str = field(default="", compare=False, repr=False)


class Setup(NamedTuple):
    """The server, model and options of one `rerun`. A folder holds the results of one setup."""

    server: str
    model: str | None = None  # None keeps each request's own
    logprobs: int | None = None
    follow: bool = False  # the server scored the recorded reply, and wrote none of its own
    edits: tuple[BodyEdit, ...] = ()


class Origin(NamedTuple):
    file: str  # of the first recording of the request, from the folder that was rerun
    exchange: int
    digest: str  # of the request as it was sent; results with one digest are copies of one answer
    seconds: float
    setup: Setup
