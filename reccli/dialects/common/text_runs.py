"""Most of a chat stream is chunks that differ from the one before only in their text. They need no second reading."""

from reccli.dialects.common.streamed_text import Field, StreamedText
from reccli.model import Json

_PADDING = "obfuscation"


def is_only_text(choice: Json) -> bool:
    delta = choice.get("delta")
    if type(delta) is not dict or type(delta.get("content")) is not str:
        return False
    return _keys_in_use(choice) <= {"index", "delta"} and _keys_in_use(delta) <= {"role", "content"}


def _keys_in_use(holder: Json) -> set[str]:
    return {key for key, value in holder.items() if value is not None}


class TextRun:
    def __init__(self, first: Json, streamed: StreamedText) -> None:
        (choice,) = first["choices"]
        self._delta = dict(choice["delta"])
        self._expected = first | {"choices": [choice | {"delta": self._delta}]}
        self._pieces = streamed.parts[None]

    def takes(self, event: Json, number: int) -> bool:
        """Add the event's text, if that and its padding are all that is new in it."""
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
