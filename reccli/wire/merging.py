"""Makes in one tree the change that was made to another, as a three-way merge does."""

from reccli.model import Json
from reccli.wire.patches import identical

_MISSING = object()


class Conflict(Exception):
    """Raised when the other tree has something else at the place where the change was made."""


def merged(old: Json, new: Json, other: Json) -> Json:
    """Return `other` with the change that turned `old` into `new`.

    A list in `other` may go on past the end of the old one.
    """
    if identical(old, new) or identical(new, other):
        return other
    if identical(old, other):
        return new
    if isinstance(old, dict) and isinstance(new, dict) and isinstance(other, dict):
        members = {}
        for key in other | new:
            members[key] = merged(old.get(key, _MISSING), new.get(key, _MISSING), other.get(key, _MISSING))
        return {key: value for key, value in members.items() if value is not _MISSING}
    if isinstance(old, list) and isinstance(new, list) and isinstance(other, list) and len(other) >= len(old):
        start, rest = other[: len(old)], other[len(old) :]
        if identical(start, old):
            return new + rest
        if len(new) == len(old):
            return [*map(merged, old, new, start), *rest]
    raise Conflict
