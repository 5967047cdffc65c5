"""Says which strings and keys of an exchange are wording, which `replace` changes, and which ones it spares."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from reccli.containers.protocol import Container
from reccli.dialects import summaries
from reccli.dialects.common import vocabulary
from reccli.model import Location, Text, ToolCall, ToolResult
from reccli.recording import texts
from reccli.recording.exchanges import LocatedExchange
from reccli.recording.texts import StoredText
from reccli.rewrite import split_text
from reccli.rewrite.split_text import Rewriter
from reccli.wire.patches import lookup

_SETTINGS = ("type", "model", "encoding_format")  # keys that hold no text where an API defines them
_SCHEMA_MEMBERS = ("properties", "$defs", "definitions", "parameter_definitions")  # the keys under them are the user's
_URL_OR_BLOB = re.compile(r"(?:\w+://|data:)\S+|[\w+/-]{64,}={0,2}", re.ASCII)

# A part of a document that holds text, and the keys in it that do not. If there are none, its keys are text too.
_Place = tuple[Location, tuple[str, ...]]


class ReplaceableText:
    """Sorts the texts of one stored exchange, given all the exchanges that were read from it."""

    def __init__(self, container: Container, exchanges: Sequence[LocatedExchange]) -> None:
        self._container = container
        self._exchanges = exchanges
        self._stored = exchanges[0].stored

    def is_certain(self, text: StoredText) -> bool:
        """Tell whether a dialect or a JSON Schema shows that a user or a model wrote this."""
        location = text.location
        if self._container.message_form.is_label(location) or self._is_binary(text):
            return False
        for length in range(len(location), 0, -1):
            spared = self._places.get(location[:length])
            if text.is_key and spared == () and length < len(location):
                return True
            if not text.is_key and spared is not None and location[-1] not in spared:
                return True
        return text.is_key and len(location) > 1 and location[-2] in _SCHEMA_MEMBERS and _is_schema(self._value(text))

    def is_spared(self, text: StoredText) -> bool:
        """Tell whether this is an id, a model, a URL, a header, a logprob, encoded data, or the API's own word."""
        location = text.location
        if self.is_certain(text):
            return False
        if location[1:2] in (("headers",), ("method",)) or self._container.message_form.is_label(location):
            return True
        if any(location[:length] in self._numbers_and_noise for length in range(len(location) + 1)):
            return True
        if text.is_key:
            return len(location) <= 2 or vocabulary.is_api_name(text.text)
        if vocabulary.names_an_id(text.key) or vocabulary.is_setting(text.key, text.text):
            return True
        return text.text == self._exchanges[0].exchange.model or bool(_URL_OR_BLOB.fullmatch(text.text))

    def is_doubtful(self, text: StoredText) -> bool:
        """Tell whether changing this could break the exchange, as it may be a key, a constant or binary data."""
        return text.is_key or vocabulary.could_be_a_constant(text.text) or self._is_binary(text)

    def _is_binary(self, text: StoredText) -> bool:
        return not text.is_key and texts.is_binary_body(self._stored.document, text.location)

    def _value(self, key: StoredText) -> object:
        return lookup(self._stored.document, *key.location)

    @cached_property
    def _places(self) -> dict[Location, tuple[str, ...]]:
        places: dict[Location, tuple[str, ...]] = {}
        for located in self._exchanges:
            places.update(_in_the_prompt(located))
            places.update(_in_the_reply(located))
        return places

    @cached_property
    def _numbers_and_noise(self) -> set[Location | None]:
        """The places of logprobs and of volatile fields. A list of models is spared whole."""
        first = self._exchanges[0]
        if first.exchange.kind == "models":
            return {("response",)}
        rewriter = Rewriter(first)
        found = {rewriter.locate_if_stored(field) for field in split_text.list_logprob_fields(self._exchanges)}
        return found | {location for location, _, _ in first.volatile_fields()}


def _is_schema(value: object) -> bool:
    return isinstance(value, dict | bool)


def _in_the_prompt(located: LocatedExchange) -> Iterator[_Place]:
    prompt, body = located.exchange.prompt, located.stored.request_at
    if not prompt.messages:  # such as a query to rank by, or a call of a recorded tool
        yield body, _SETTINGS
        yield from (((*body, *path), ()) for path in summaries.TOOL_ARGUMENTS)
    for message in prompt.messages:
        for part in message.flattened():
            if isinstance(part, Text) and part.text:  # encrypted reasoning has no text, and stands for its whole item
                yield part.location, ()
            if isinstance(part, ToolCall):
                yield _arguments_at(part.location, located)
            if isinstance(part, ToolCall | ToolResult):
                yield (*part.location[:-1], "name"), ()
    yield from ((tool.location, _SETTINGS) for tool in prompt.tools)
    yield (*body, "tool_choice", "name"), ()
    yield (*body, "tool_choice", "function", "name"), ()


def _arguments_at(location: Location, located: LocatedExchange) -> _Place:
    """Return the place of a call's arguments.

    Every argument of a named tool is text, but a built-in action has keys that the API defines.
    """
    if lookup(located.stored.document, *location[:-1], "name"):
        return location, ()
    return location, _SETTINGS


def _in_the_reply(located: LocatedExchange) -> Iterator[_Place]:
    """Yield the places in a reply that are not streamed text: tools' names, object arguments and tools' results."""
    stored, names, rewriter = located.stored, set(), Rewriter(located)
    if located.exchange.kind == "tool-result":
        yield ("response", "body"), ("type",)
    for choice in located.builders:
        for call in choice.calls:
            names.add(call.name)
            if call.object:
                yield _arguments_at(rewriter.locate(call.object), located)
    if not names:
        return
    for text in texts.list_strings_and_keys(stored):
        if text.location[-1] == "name" and not text.is_key and text.text in names:
            yield text.location, ()
