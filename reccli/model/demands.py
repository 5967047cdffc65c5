"""Demands: what a request asks of its reply, in terms that hold for every API."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from reccli.model.trees import Json


class DemandKind(Enum):
    """The kinds of demand. Each comment says what the demand's value is."""

    MAX_TOKENS = auto()  # a number
    MAX_TOKENS_WITH_REASONING = auto()  # a number, where the API counts reasoning apart and limits the sum
    MIN_TOKENS = auto()  # a number
    STOP = auto()  # a text that the reply must not hold
    TOOLS = auto()  # a list of `OfferedTool`
    MUST_CALL = auto()  # True
    MAY_CALL = auto()  # the names of the only tools that the reply may call
    MAX_CALLS = auto()  # a number
    MAX_PROVIDER_CALLS = auto()  # a number
    JSON = auto()  # a JSON Schema, which is empty if any JSON will do
    PATTERN = auto()  # a regular expression for the whole text
    COUNT = auto()  # the number of choices, embeddings or images
    LOGPROBS = auto()  # the number of alternatives for each token, or None for any number
    PROMPT_LOGPROBS = auto()  # True
    REASONING_SHOWN = auto()  # whether the reply is to show its reasoning
    REASONING_BUDGET = auto()  # a number of tokens, where 0 forbids reasoning, or None for no limit
    USAGE = auto()  # True
    STREAMED = auto()  # whether the reply is to be a stream
    MEDIA = auto()  # whether the reply is to hold an image or a sound
    DIMENSIONS = auto()  # the length of each embedding
    BASE64 = auto()  # whether each embedding is to be base64, rather than a list of numbers
    FIELD = auto()  # a `WantedField`
    STATED = auto()  # a key and a value, which the reply repeats if it is made that way
    FIXED = auto()  # any value that shapes the reply in a way that cannot be checked, so it must stay as it was
    PROMPT = auto()  # any value that the model reads beside the messages
    UNKNOWN = auto()  # the value of a parameter that reccli does not know


@dataclass(frozen=True)
class Demand:
    """One thing that a request asks of its reply. Its kind says what its value is."""

    kind: DemandKind
    value: Json
    parameter: str = field(default="", compare=False)  # its dotted path in the request's body


class OfferedTool(NamedTuple):
    name: str
    schema: Json = None  # of its arguments
    is_built_in: bool = False  # the provider defines it, and its calls go by the start of its name
    brings_functions: bool = False  # it stands for several that only the provider knows, as a browser's actions
    takes_text: bool = False  # its input need not be JSON


class WantedField(NamedTuple):
    key: str
    item_type: str | None = None  # if given, only replies that have an item of this type need the field
