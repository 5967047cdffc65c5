"""Ids that a response hands out. They change with every recording, but which one a later request names does not."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reccli.dialects import volatile
from reccli.recording.exchanges import LocatedExchange

_SHORTEST = 6  # anything shorter could be in a request by chance


class IssuedId(NamedTuple):
    exchange: int
    label: str  # which of that exchange's ids it is


def issued_ids(exchanges: Sequence[LocatedExchange]) -> dict[str, list[IssuedId]]:
    found: dict[str, list[IssuedId]] = {}
    for located in exchanges:
        number = located.exchange.number
        for position, id_ in enumerate(dict.fromkeys(_own_ids(located)), 1):
            found.setdefault(id_, []).append(IssuedId(number, f"id {position}"))
        for choice in located.exchange.choices:
            for position, call in enumerate(choice.tool_calls, 1):
                if call.id:
                    found.setdefault(call.id, []).append(IssuedId(number, f"call {position}"))
    return found


def _own_ids(located: LocatedExchange) -> Iterator[str]:
    for event in located.stored.response.events:
        for _, noise, value in volatile.find(event, located.volatile):
            if noise.word == "ids" and isinstance(value, str) and len(value) >= _SHORTEST:
                yield value
