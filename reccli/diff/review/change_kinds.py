"""Sorts differences by what they are about, which decides how much room a review gives to each."""

from dataclasses import dataclass

from reccli.meaning.differences import Difference

_TEXT_KEYS = ("text", "reasoning", "refusal")
_LONG_TEXT = 60
# Of these, a re-recording can change hundreds at a time.
_MINOR_TOPICS = ("rest", "echo", "recorder", "request headers", "response headers", "provider tools", "citations")
_FAILURES = ("credential", "error", "status", "damaged", "kind")
_WEIGHTIEST = (*_FAILURES, "finish reason", "tool calls", "refusal", "text", "prompt", "model")
LIGHTEST = len(_WEIGHTIEST)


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


def rank(change: Difference) -> int:
    """Return a change's place in a review, where lower is more important."""
    if topic(change) in _WEIGHTIEST:
        return _WEIGHTIEST.index(topic(change))
    return LIGHTEST


def is_failure(change: Difference) -> bool:
    return topic(change) in _FAILURES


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
