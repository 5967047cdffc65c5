"""The call that a summariser is given.

For a call of another kind, a summariser returns None or raises on a missing field.
"""

from typing import NamedTuple

from reccli.model import Json
from reccli.wire.patches import lookup


class Call(NamedTuple):
    method: str
    path: str
    request: Json
    body: Json

    def events(self, kind: str) -> list[Json]:
        if not isinstance(self.body, list):
            return []
        return [event for event in self.body if kind in (lookup(event, "type"), lookup(event, "object"))]
