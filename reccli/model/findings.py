"""A finding, which is one thing that `check` reports."""

from collections.abc import Hashable
from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    file: str
    code: str
    message: str
    exchange: int | None = None
    line: int | None = None
    kind: str | None = None  # of a credential: secret, account or cookie
    group: Hashable = None  # what it has in common with others of its code, such as how its name is wrong
    marks: frozenset[str] = frozenset()  # of a credential's values, so that a new one in an old place is new
    right_name: str | None = None  # the path that `rekey` would give it
    is_warning: bool = False  # it is reported, but does not fail the run
