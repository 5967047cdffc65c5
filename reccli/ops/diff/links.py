"""Ids are compared by what they link, since their values change with every recording."""

from collections.abc import Mapping, Sequence

from reccli.model import Json, Message
from reccli.recording.ids import WORD, IssuedId


class Links:
    """Names the ids in one request. Show it the messages in order."""

    def __init__(self, issued: Mapping[str, Sequence[IssuedId]], exchange: int) -> None:
        self._issued = issued
        self._exchange = exchange
        self._calls: dict[str, tuple[int, int]] = {}  # by id: the round of calls, and the position in it
        self._round = 0
        self._position = 0
        self._is_calling = False
        self._unknown: dict[str, int] = {}

    def follow(self, message: Message) -> None:
        if not message.tool_calls:
            self._is_calling = self._is_calling and message.role == "assistant"
            return
        if not self._is_calling:
            self._round, self._position, self._is_calling = self._round + 1, 0, True
        for call in message.tool_calls:
            self._position += 1
            self._calls[call.id or ""] = (self._round, self._position)

    def name(self, id_: str) -> str:
        """What stands for a value that is known to be an id."""
        if id_ in self._calls:
            round_, position = self._calls[id_]
            if round_ == self._round:
                return f"call {position}"
            return f"call {position} of round {round_}"
        if issuer := self._issuer(id_):
            return issuer
        return f"(id {self._unknown.setdefault(id_, len(self._unknown) + 1)})"

    def in_value(self, value: Json) -> Json:
        """The value, with a name for each string that an earlier response handed out as an id."""
        if not self._issued:
            return value
        if isinstance(value, str):
            return self._issuer(value) or value
        if isinstance(value, dict):
            return {key: self.in_value(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(self.in_value, value))
        return value

    def in_url(self, url: str) -> str:
        return WORD.sub(lambda word: self._issuer(word[0]) or word[0], url)

    def _issuer(self, id_: str) -> str | None:
        """The first to hand it out counts, since polling repeats an id any number of times."""
        earlier = [issued for issued in self._issued.get(id_, ()) if issued.exchange < self._exchange]
        if not earlier:
            return None
        first = [issued for issued in earlier if issued.exchange == earlier[0].exchange][-1]
        return f"({first.label} of exchange {first.exchange})"
