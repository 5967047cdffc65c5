"""Tells whether a place in an exchange is part of a conversation: of a prompt, an offered function or a reply.

There, a field's name proves nothing. A toy tool may well take an ordinary word as its `password`.
"""

from collections.abc import Sequence

from reccli.model import Location, Prompt
from reccli.recording.exchanges import LocatedExchange
from reccli.wire.patches import distinct_keys

# A function is described to the model. A remote tool has an address instead, and perhaps a credential.
_KEYS_OF_A_FUNCTION = frozenset(("description", "parameters", "input_schema"))
# What these hold is a conversation in any request, such as a batch of chats, or a tool's call on its way to MCP.
_KEYS_OF_A_CONVERSATION = frozenset(("messages", "contents", "arguments"))


def is_in_exchanges(exchanges: Sequence[LocatedExchange], location: Location) -> bool:
    """Tell whether a location is in the conversation of some exchanges, which were read from one document."""
    if location[1:2] == ("headers",):  # where most secrets are, and reading a prompt takes time
        return False
    exchange = exchanges[0].exchange
    if location[:2] == ("response", "body") and _KEYS_OF_A_CONVERSATION.isdisjoint(location):
        return bool(exchange.choices or (exchange.prompt.messages and not exchange.error))
    return is_in_prompt(exchange.prompt, location)


def is_in_prompt(prompt: Prompt, location: Location) -> bool:
    if not _KEYS_OF_A_CONVERSATION.isdisjoint(location):
        return True
    places = [message.location for message in prompt.messages]
    for tool in prompt.tools:
        if not _KEYS_OF_A_FUNCTION.isdisjoint(distinct_keys([tool.definition])):
            places.append(tool.location)
    return any(place and location[: len(place)] == place for place in places)
