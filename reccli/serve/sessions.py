"""Remembers how far each run of the tests has come in each cassette.

A server in watch mode never learns that a session is over. So none is forgotten, and the idle ones move to disk.
"""

import pickle
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from reccli.serve.entries import Place

if TYPE_CHECKING:
    from sqlite3 import Connection

_MOST_IN_MEMORY = 200


@dataclass(slots=True)
class Session:
    played: dict[Place, bytes] = field(default_factory=dict)  # each with a hash of what its `REDACTED` stood for
    recorded: set[Place] = field(default_factory=set)
    bindings: dict[str, dict[str, str]] = field(default_factory=dict)  # for each test or cassette


class Sessions:
    """Its caller lets in one thread at a time, and keeps no session while another thread is in."""

    def __init__(self) -> None:
        self._shared = Session()
        self._recent: dict[str, Session] = {}  # the one that was used last is at the end
        self._has_idle_ones = False

    def get(self, session_id: str | None) -> Session:
        if session_id is None:
            return self._shared
        session = self._recent.pop(session_id, None) or self._fetch(session_id) or Session()
        self._recent[session_id] = session
        if len(self._recent) > _MOST_IN_MEMORY:
            self._put_away(next(iter(self._recent)))
        return session

    def _fetch(self, session_id: str) -> Session | None:
        if not self._has_idle_ones:
            return None
        row = self._idle.execute("SELECT state FROM sessions WHERE id = ?", [session_id]).fetchone()
        return pickle.loads(row[0]) if row else None

    def _put_away(self, session_id: str) -> None:
        self._idle.execute("REPLACE INTO sessions VALUES (?, ?)", [session_id, pickle.dumps(self._recent[session_id])])
        self._has_idle_ones = True
        del self._recent[session_id]

    @cached_property
    def _idle(self) -> "Connection":
        import sqlite3

        # With no name, it is a private temporary file that goes with the process.
        database = sqlite3.connect("", check_same_thread=False, isolation_level=None)
        database.executescript(
            "PRAGMA cache_size = -128; PRAGMA journal_mode = OFF; CREATE TABLE sessions (id TEXT PRIMARY KEY, state)"
        )
        return database
