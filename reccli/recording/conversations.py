"""The recordings that hold one test's turns: a cassette alone, or several files."""

from collections.abc import Sequence
from dataclasses import dataclass

from reccli.errors import ReccliError
from reccli.recording.reading import Recording


@dataclass(frozen=True)
class Conversation:
    recordings: Sequence[Recording]
    wanted: frozenset[str]  # the files that were asked for; the others change only to stay in step with them
    damaged: ReccliError | None = None  # an unreadable file that may hold more turns

    @classmethod
    def of(cls, recording: Recording) -> "Conversation":
        return cls([recording], frozenset([recording.file]))
