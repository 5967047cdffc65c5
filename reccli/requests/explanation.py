"""What `why` finds out about one request, and what it advises."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum

from reccli.model.sent import DRIFT, SentRequest
from reccli.requests import fresh_values
from reccli.requests.changes import RequestChange
from reccli.requests.fresh_values import FreshShape
from reccli.requests.nearest import RecordedTurn
from reccli.requests.parsed_request import ParsedRequest
from reccli.wire import json_text


class Remedy(Enum):
    """What mends a request, from the least effort to the most."""

    ADOPT = "adopt"
    ADOPT_PROMPTS = "adopt --prompts"
    REPLACE = "replace"
    MASK = "mask"
    CONFIGURE = "configure"  # the recorder
    RECORD = "record"


@dataclass(frozen=True)
class Advice:
    remedy: Remedy = Remedy.RECORD
    reason: str = ""  # why plain `adopt` is not enough
    can_force: bool = False  # `adopt --force` takes it anyway
    changes_the_prompt: bool = False
    doubts: Sequence[str] = ()  # what could not be checked against the reply
    may_be_misnamed: bool = False  # a person may know which cassette is the test's own
    renamed_tools: Sequence[tuple[str, str]] = ()


@dataclass(frozen=True, eq=False)
class Explanation:
    sent: SentRequest
    live: ParsedRequest
    cause: str
    nearest: RecordedTurn | None = None
    changes: Sequence[RequestChange] = ()
    rivals: Sequence[RecordedTurn] = ()  # as near as the nearest
    turns: Sequence[RecordedTurn] = ()  # all of its test's, if an edit of the nearest could mend the request
    fresh: Sequence[FreshShape] | None = None  # the values that are new on every run; empty if `mask` lists them
    has_passed: bool = False  # its test did, in spite of it
    advice: Advice = field(default_factory=Advice)
    in_own_cassette: "Explanation | None" = None  # how it compares there, if another cassette holds it exactly
    is_played_a_repeat: bool = False  # of an exchange that its test got for another request too

    @property
    def can_be_compared(self) -> bool:
        """Whether the request has a nearest recorded turn, and differs from it in a way that an edit could mend."""
        return self.nearest is not None and bool(self.turns)

    @property
    def is_displaced(self) -> bool:
        return self.nearest is not None and is_displaced(self.sent, self.nearest)

    @property
    def owner(self) -> str:
        """The request's test, or else its cassette."""
        return self.sent.test_id or self.sent.file or ""

    @property
    def mark(self) -> str:
        """A hash of the request that is the same on every run, for the baseline.

        Baselines store it, so what goes into it must stay as it is.
        """
        live = self.live.masked(fresh_values.as_masks())
        lasting = json_text.readable([live.spelled_endpoint, live.model, live.messages], sort_keys=True)
        lasting += json_text.readable(live.parameters, sort_keys=True)
        return hashlib.sha256(ascii(lasting).encode()).hexdigest()[:12]


def is_displaced(sent: SentRequest, turn: RecordedTurn) -> bool:
    """Tell whether a request was played another exchange than the one that it is meant for."""
    return sent.status == DRIFT and turn.has_true_position and sent.position != turn.position
