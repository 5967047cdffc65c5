"""How each recorded exchange stands, before or after a run."""

from enum import Enum
from typing import NamedTuple

from reccli.rerun.answers import Answer
from reccli.rerun.calls import Call


class Status(Enum):
    TO_SEND = "to send"
    SENT = "sent"
    REPEAT = "repeat"  # of a request that this run sends
    STORED = "stored"  # by an earlier run
    NOT_SAMPLED = "not sampled"
    MISSING = "missing"
    PASSED_OVER = "passed over"


class Row(NamedTuple):
    call: Call
    status: Status
    reason: str | None = None
    answer: Answer | None = None
    output: str | None = None  # the file that its result goes to
