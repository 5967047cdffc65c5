"""A fast path for chat streams, in which most chunks differ from the one before only in their text."""

from reccli.dialects.common.streamed_text import Field, StreamedText
from reccli.model import Json

_PADDING = "obfuscation"
# All that `openai_chat` reads from a choice, other than its index and delta. A field added there belongs here too.
_READ_BESIDE_A_DELTA = ("finish_reason", "logprobs", "message", "text", "prompt_logprobs", "error")


def is_only_text(choice: Json) -> bool:
    delta = choice.get("delta")
    if type(delta) is not dict or type(delta.get("content")) is not str:
        return False
    for key, value in delta.items():
        if value is not None and key not in ("content", "role"):
            return False
    for key in _READ_BESIDE_A_DELTA:
        if choice.get(key) is not None:
            return False
    return True


class TextRun:
    def __init__(self, first: Json, streamed: StreamedText) -> None:
        (choice,) = first["choices"]
        self._delta = dict(choice["delta"])
        self._expected = first | {"choices": [choice | {"delta": self._delta}]}
        self._pieces = streamed.parts[None]

    def takes(self, event: Json, number: int) -> bool:
        """Add the event's text and return True, if only its text and its padding differ from the run's first event."""
        try:
            delta = event["choices"][0]["delta"]
            text = self._delta["content"] = delta["content"]
        except (LookupError, TypeError):
            return False
        if _PADDING in event:
            self._expected[_PADDING] = event[_PADDING]
        if type(text) is not str or event != self._expected:
            return False
        self._pieces.append(Field(text, delta, "content", number))
        return True
