"""A forwarded request, and the order in which the replies to equal ones are stored.

Replay hands out replies in their stored order. So equal requests are stored in their order of arrival, and a retry
takes the turn of the try that its client gave up.
"""

import threading
import time
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from reccli.model.http import HttpRequest
from reccli.recording.reading import Recording
from reccli.secrets.scrubber import Scrubber
from reccli.serve.own_address import AddressSwap
from reccli.serve.routing import Routed


class WholeReply(NamedTuple):
    cassette: Recording  # of this one exchange
    status: int
    redacted: str  # where it differs from the live reply


class StoredItem(NamedTuple):
    position: int
    data: bytes


@dataclass(eq=False)
class Call:
    routed: Routed
    outgoing: HttpRequest
    path: str  # of its cassette
    scrubber: Scrubber
    swap: AddressSwap
    key: Hashable  # the same for the calls of one session that replay could not tell apart
    client_left: threading.Event = field(default_factory=threading.Event)
    was_seen: bool = False  # its client got some of the reply
    started_at: float = field(default_factory=time.monotonic)
    heard_at: float | None = None  # when the latest chunk of its reply came
    is_over: threading.Event = field(default_factory=threading.Event)  # its reply is whole, or is given up

    @property
    def mark(self) -> tuple[str, int]:
        """What a retry of the call has in common with it. An upload's boundary may be new."""
        boundary = self.outgoing.headers.get("content-type", "").partition("boundary=")[2].strip('"')
        return self.path, hash(
            (self.outgoing.method, self.outgoing.url, self.outgoing.body.replace(boundary.encode(), b""))
        )

    @property
    def is_abandoned(self) -> bool:
        return self.client_left.is_set() and not self.was_seen

    def note_delivery(self) -> None:
        self.was_seen = self.was_seen or not self.client_left.is_set()


@dataclass(eq=False)
class Turn:
    """One request as the program sees it, however often its client tries."""

    tries: list[Call]
    reply: WholeReply | None = None  # of the first try, while it waits to be stored
    stored: StoredItem | None = None


class Turns:
    """Its caller lets in one thread at a time."""

    def __init__(self) -> None:
        self._by_key: dict[Hashable, list[Turn]] = {}

    def add(self, call: Call) -> None:
        turns = self._by_key.setdefault(call.key, [])
        for turn in turns:
            if all(earlier.is_abandoned for earlier in turn.tries):
                turn.tries.append(call)
                return
        turns.append(Turn([call]))

    def complete(self, call: Call, reply: WholeReply) -> list[Call]:
        """Take a call's reply. Return the earlier tries, whose replies are no longer wanted."""
        turn = self._find(call)
        position = turn.tries.index(call)
        earlier, turn.tries, turn.reply = turn.tries[:position], turn.tries[position:], reply
        return earlier

    def remove(self, call: Call) -> None:
        self._find(call).tries.remove(call)

    def take_due(self, key: Hashable) -> Iterator[tuple[Turn, WholeReply]]:
        """Yield each reply that waits for no earlier one. The caller sets `stored`, or else removes the call."""
        for turn in self._by_key[key]:
            if reply := turn.reply:
                turn.reply = None
                yield turn, reply
            if turn.tries and not turn.stored:
                break
        self._by_key[key] = [turn for turn in self._by_key[key] if _is_open(turn)]
        if not self._by_key[key]:
            del self._by_key[key]

    def _find(self, call: Call) -> Turn:
        return next(turn for turn in self._by_key[call.key] if call in turn.tries)


def _is_open(turn: Turn) -> bool:
    """Tell whether a turn has a reply to come or to store, or may yet be tried again."""
    if not turn.tries:
        return False
    return bool(turn.reply) or not turn.stored or not turn.tries[0].was_seen
