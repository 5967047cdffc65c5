"""Sorts differences by what they are about, which decides how much room a review gives to each."""

from dataclasses import dataclass
from enum import IntEnum, auto

from reccli.meaning.compare import Comparison
from reccli.meaning.differences import Difference

_TEXT_KEYS = ("text", "reasoning", "refusal")
_LONG_TEXT = 60
# Of these, a re-recording can change hundreds at a time.
_MINOR_TOPICS = ("rest", "echo", "recorder", "request headers", "response headers", "provider tools", "citations")


class Concern(IntEnum):
    """What a reader has to judge about a change, in the order in which a review takes them."""

    CREDENTIALS = auto()
    SENT = auto()
    OUTCOME = auto()
    WORDING = auto()
    UNPAIRED = auto()
    EXTRAS = auto()

    @property
    def heading(self) -> str:
        return _HEADINGS[self]


_HEADINGS = {
    Concern.CREDENTIALS: "new credentials",
    Concern.SENT: "what the code now sends",
    Concern.OUTCOME: "replies that changed in kind",
    Concern.WORDING: "wording",
    Concern.UNPAIRED: "exchanges with no partner",
    Concern.EXTRAS: "usage, headers and extras",
}
# Each concern's topics, the weightiest first. A topic that is not listed goes with the wording, where it is seen.
_TOPICS = {
    Concern.CREDENTIALS: ("credential",),
    Concern.SENT: ("order", "requested model", "method", "url", "prompt", "parameters", "request headers"),
    Concern.OUTCOME: (
        "error",
        "status",
        "damaged",
        "kind",
        "choices",
        "refusal",
        "tool calls",
        "finish reason",
        "notes",
    ),
    Concern.WORDING: (),
    Concern.EXTRAS: ("usage", "rest", "echo", "recorder", "response headers"),
}


@dataclass(frozen=True)
class Hunk(Difference):
    """Some changed lines of a longer text, with the lines around them."""


def topic(change: Difference) -> str:
    location = change.location
    if not location:
        return "all"
    if location[0] == "choices" and len(location) > 2:
        location = location[2:]
    return str(location[0]).replace("_", " ")


def concern(change: Difference, comparison: Comparison) -> Concern:
    if topic(change) == "model" and len({side.exchange.request.model for side in comparison.sides}) > 1:
        return Concern.SENT
    for found, topics in _TOPICS.items():
        if topic(change) in topics:
            return found
    return Concern.WORDING


def rank(change: Difference, comparison: Comparison) -> tuple[Concern, int]:
    """Return a change's place in a review, where lower is more important."""
    found = concern(change, comparison)
    topics = _TOPICS[found]
    return found, topics.index(topic(change)) if topic(change) in topics else 1


def in_order(comparison: Comparison) -> list[Difference]:
    """Return a comparison's changes by concern. Those of one concern keep their order."""
    return sorted(comparison.changes, key=lambda change: concern(change, comparison))


def is_minor(change: Difference) -> bool:
    return topic(change) in _MINOR_TOPICS


def is_usage(change: Difference) -> bool:
    return change.location[:1] == ("usage",) or change.location[:2] == ("rest", "usage")


def is_text(change: Difference) -> bool:
    """Tell whether a change should be shown word by word."""
    if not isinstance(change.a, str) or not isinstance(change.b, str) or is_minor(change):
        return False
    if isinstance(change, Hunk) or (change.location and change.location[-1] in _TEXT_KEYS):
        return True
    return max(len(change.a), len(change.b)) > _LONG_TEXT and change.location != ("url",)
