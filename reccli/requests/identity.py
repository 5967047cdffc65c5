"""The one answer to "are these the same request?", for `why`, `adopt`, `serve`, `rerun` and `diff`'s pairing.

A request counts by its meaning. The order of keys, the ids of tool calls, `1.0` against `1`, the host and the base URL
make no difference. A caller says which other parts it leaves out.
"""

import hashlib
from enum import Flag, auto
from functools import cached_property

from reccli import dialects
from reccli.dialects.common import prompts
from reccli.meaning import prompt_meaning
from reccli.meaning.prompt_meaning import Links, Setting
from reccli.model import Json, Prompt
from reccli.requests import addresses
from reccli.requests.addresses import Address
from reccli.wire import json_text
from reccli.wire.nodes import Node

_WORDS = ("role", "text", "tool_calls")


class Part(Flag):
    ADDRESS = auto()  # the method and the endpoint
    MODEL = auto()
    WORDS = auto()  # each message's role, text and tool calls
    DETAILS = auto()  # the rest of each message, such as its images
    PARAMETERS = auto()
    PARAMETER_NAMES = auto()  # as they were sent: `max_tokens`, or `max_completion_tokens`
    DELIVERY = auto()  # whether and how the reply is streamed
    EARLIER_IDS = auto()  # of the stored replies that it goes on from


NOTHING = Part(0)
SETTINGS = Part.PARAMETERS | Part.PARAMETER_NAMES | Part.DELIVERY | Part.EARLIER_IDS


class RequestIdentity:
    def __init__(self, method: str | None, url: str | None, body: Json, prompt: Prompt | None = None) -> None:
        """Read a request. Give its `prompt` if that has been read already."""
        self.method = method
        self.url = url
        self.body = body
        self.model = prompts.requested_model(body, url)
        self.prompt = dialects.read_prompt(Node(body), url) if prompt is None else prompt
        links = Links({}, 0)
        self.messages = prompt_meaning.messages(self.prompt, links)
        settings = prompt_meaning.settings(self.prompt, links)
        for name in prompt_meaning.DELIVERY:
            if name in self.prompt.parameters:
                settings[name] = Setting(name, self.prompt.parameters[name])
        self.parameters = {name: setting.value for name, setting in settings.items()}
        self.stored_names = {name: setting.stored_as for name, setting in settings.items()}
        if self.prompt.tools and "offered tools" not in settings:
            self.stored_names["tools"] = ".".join(map(str, self.prompt.tools[0].location[:-1]))
        self._digests: dict[Part, bytes] = {}

    @cached_property
    def address(self) -> Address:
        return addresses.read_address(self.url or "")

    def is_same(self, other: "RequestIdentity", without: Part = NOTHING) -> bool:
        if self.digest(without) != other.digest(without):
            return False
        return Part.ADDRESS in without or self.has_address_of(other)

    def has_address_of(self, other: "RequestIdentity") -> bool:
        return self.address.agrees_with(other.address, has_body=self.body is not None)

    def digest(self, without: Part = NOTHING) -> bytes:
        """Return a key that equal requests share. It has only the address's end, so `is_same` decides."""
        if without not in self._digests:
            text = json_text.readable([self._describe(part) for part in ~without], sort_keys=True)
            self._digests[without] = hashlib.sha256(text.encode("utf-8", "surrogatepass")).digest()
        return self._digests[without]

    def _describe(self, part: Part) -> Json:
        match part:
            case Part.ADDRESS:
                return [self.method and self.method.upper(), self.address.steps[-1:], self.address.query]
            case Part.MODEL:
                return self.model
            case Part.WORDS:
                return _with_plain_numbers(list(map(list_words, self.messages)))
            case Part.DETAILS:
                return _with_plain_numbers([_without(message, _WORDS) for message in self.messages])
            case Part.PARAMETERS:
                return _with_plain_numbers(_without(self.parameters, prompt_meaning.DELIVERY))
            case Part.PARAMETER_NAMES:
                return self.stored_names
            case Part.DELIVERY:
                return [self.parameters.get(name) for name in prompt_meaning.DELIVERY]
            case _:
                return {name: value for name, value in self.prompt.parameters.items() if name.startswith("previous_")}


def list_words(message: dict[str, Json]) -> list[Json]:
    return [message[key] for key in _WORDS]


def _without(values: dict[str, Json], keys: tuple[str, ...]) -> dict[str, Json]:
    return {key: value for key, value in values.items() if key not in keys}


def _with_plain_numbers(value: Json) -> Json:
    """Return a value with 1 in place of 1.0, which JavaScript cannot send."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        return {key: _with_plain_numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_with_plain_numbers, value))
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value
