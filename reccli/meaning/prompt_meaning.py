"""Turns a prompt into plain values that can be compared.

Ids change with every recording, so each is replaced by the name of what it links to. Binary data is replaced by its
size and checksum.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from reccli.dialects.common.media import abridged
from reccli.model import Json, Media, Message, Prompt, Reasoning, Text, ToolCall, ToolResult
from reccli.recording.ids import WORD, IssuedId


class Links:
    """Gives the ids in one request names that are the same in every recording.

    Call `follow` with each message in order.
    """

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
        """Return the name that stands for a value which is known to be an id."""
        if id_ in self._calls:
            round_, position = self._calls[id_]
            if round_ == self._round:
                return f"call {position}"
            return f"call {position} of round {round_}"
        if issuer := self._issuer(id_):
            return issuer
        return f"(id {self._unknown.setdefault(id_, len(self._unknown) + 1)})"

    def in_value(self, value: Json) -> Json:
        """Return a value with a name in place of each string that an earlier response handed out as an id."""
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
        """Name the exchange that first handed out an id, or return None.

        The first counts, since polling repeats an id any number of times.
        """
        earlier = [issued for issued in self._issued.get(id_, ()) if issued.exchange < self._exchange]
        if not earlier:
            return None
        first = [issued for issued in earlier if issued.exchange == earlier[0].exchange][-1]
        return f"({first.label} of exchange {first.exchange})"


# How a reply is delivered, rather than what is asked.
DELIVERY = ("stream", "stream_options", "return_progress", "timings_per_token")

_GROUPS = ("generation_config", "config", "options", "inference_config", "extra_body")
_TOKEN_LIMITS = ("max_completion_tokens", "max_output_tokens", "max_new_tokens", "num_predict", "n_predict")
_PREVIOUS_ID = re.compile(r"previous_\w+_id")


class Setting(NamedTuple):
    stored_as: str
    value: Json


def messages(prompt: Prompt, links: Links) -> list[Json]:
    found = []
    for message in prompt.messages:
        links.follow(message)
        found.append(abridged(links.in_value(_message(message, links))))
    return found


def _message(message: Message, links: Links) -> Json:
    tree: dict[str, Json] = {"role": message.role, "text": message.text, "tool_calls": [], "parts": []}
    if message.reasoning:
        tree["reasoning"] = message.reasoning
    for part in message.flattened():
        if isinstance(part, ToolCall):
            tree["tool_calls"].append(_with_rest({"name": part.name, "arguments": part.arguments}, part.rest, links))
        elif outline := _outline(part, links):
            tree["parts"].append(outline)
    return _with_rest(tree, message.rest, links)


def _outline(part: Text | ToolResult | Media, links: Links) -> Json:
    """Return the fields of a part other than its text, which is compared with the message's."""
    if isinstance(part, Media):
        return {"type": part.kind, "value": part.stored}
    if isinstance(part, ToolResult):
        answers = part.call_id and links.name(part.call_id)
        return _with_rest({"type": "tool_result", "answers": answers}, part.rest, links)
    if not part.text and not part.rest:
        return None
    return _with_rest({"type": "reasoning" if isinstance(part, Reasoning) else "text"}, part.rest, links)


def _with_rest(tree: dict[str, Json], rest: Json, links: Links) -> dict[str, Json]:
    for key, value in (rest or {}).items():
        if key == "id" and isinstance(value, str):  # of an item that an earlier response gave
            value = links.name(value)
        tree[f"stored_{key}" if key in tree else key] = value
    return tree


def settings(prompt: Prompt, links: Links) -> dict[str, Setting]:
    """Return a request's settings, flattened and in snake_case, so that one setting has one name in every dialect."""
    found: dict[str, Setting] = {}
    for name, setting in _flattened(prompt.parameters, ""):
        if name in DELIVERY:
            continue
        value = setting.value
        if _PREVIOUS_ID.fullmatch(name) and isinstance(value, str):
            value = links.name(value)
        if name in _TOKEN_LIMITS and "max_tokens" not in prompt.parameters:
            name = "max_tokens"
        while name in found:
            name = f"{name} ({setting.stored_as})"
        found[name] = Setting(setting.stored_as, abridged(links.in_value(value)))
    if prompt.tools:
        definitions = [tool.definition for tool in prompt.tools]
        name = "offered tools" if "tools" in found else "tools"
        found[name] = Setting("tools", abridged(links.in_value(definitions)))
    return found


def _flattened(parameters: dict[str, Json], prefix: str) -> Iterator[tuple[str, Setting]]:
    groups = {}
    for key, value in parameters.items():
        name = re.sub("(?<=[a-z])[A-Z]", lambda capital: "_" + capital[0].lower(), key)
        if name in _GROUPS and isinstance(value, dict):
            groups[key] = value
        else:
            yield name, Setting(prefix + key, value)
    for key, group in groups.items():
        yield from _flattened(group, f"{prefix}{key}.")


def is_empty(value: Json) -> bool:
    if isinstance(value, dict):
        return all(map(is_empty, value.values()))
    return value in (None, "", [])
