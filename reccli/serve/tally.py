"""Counts what became of the requests of a run, and passes each on to be printed."""

import threading
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Protocol

from reccli.secrets.scrubber import Scrubber
from reccli.serve.catalog import Catalog
from reccli.serve.entries import Entry, Place
from reccli.serve.outcomes import Handled, RequestResult


class Observer(Protocol):
    """These are called from many threads, and must not block."""

    def hear(self, handled: Handled) -> None: ...

    def warn(self, message: str) -> None: ...

    def explain(self, handled: Handled) -> str:
        """Return the text that a client gets for a miss."""


class Tally:
    def __init__(self, observer: Observer, scrubber: Scrubber) -> None:
        self._observer = observer
        self._scrubber = scrubber
        self._lock = threading.Lock()
        self.counts: Counter[RequestResult] = Counter()
        self.repeats = 0
        self.accepted = 0  # misses that the baseline lists
        self.unanswered: set[str | None] = set()  # the names under which some request failed
        self.names: set[str] = set()  # all that were asked for
        self.used: set[Place] = set()  # played or recorded, by any session
        self.repeated: set[Place] = set()  # played again within one session

    def tell(self, handled: Handled) -> Handled:
        """Count a request, and report it without any secret in its path. Return what was reported."""
        if (path := self._scrubber.clean_path(handled.path)) != handled.path:
            handled = replace(handled, path=path)
        with self._lock:
            self.counts[handled.result] += 1
            self.repeats += handled.is_repeat
            self.accepted += handled.is_accepted
            if handled.is_failure:
                self.unanswered.add(handled.name)
            if handled.name is not None and handled.result is not RequestResult.PROBE:
                self.names.add(handled.name)
        self._observer.hear(handled)
        return handled

    def list_not_played_once(self, catalog: Catalog) -> Iterator[tuple[Entry, bool]]:
        """Yield each such exchange of the cassettes that were asked for, and whether it was played at all."""
        files = {place.file for place in self.used}.union(*map(catalog.find_scope, self.names))
        for entry in catalog.list_entries(files & catalog.files.keys()):
            if not entry.obstacle and (entry.place in self.repeated or entry.place not in self.used):
                yield entry, entry.place in self.used
