"""An exchange: a request together with its response."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from reccli.model.logprobs import Token
from reccli.model.origin import Origin
from reccli.model.prompt import Prompt
from reccli.model.reply import Choice, Failure, Timings, Usage
from reccli.model.trees import Json

_MADE_BY_A_MODEL = (
    "completion",
    "embeddings",
    "rerank",
    "images",
    "speech",
    "transcription",
    "moderation",
    "compaction",
)
_WRONG_KEY = r"(?i)api.?key (?:is )?(?:not valid|invalid|expired)|(?:invalid|incorrect|expired) api.?key"
_ACCOUNT_TROUBLE = (
    r"(?:insufficient|not enough|out of|no more|ran out of|requires more) (?:\w+ )?(?:quota|credit|balance|fund)"
    r"|\b(?:credits?|balance|quota)\b.{0,40}\b(?:too low|exhausted|depleted|used up|insufficient|not enough)"
    r"|exceeded (?:your )?(?:\w+ )?quota|quota (?:\w+ ){0,2}exceeded|budget (?:\w+ ){0,2}exceeded|exceeded ?budget"
    r"|\bbilling\b|payment (?:is )?required|payment method|arrearage|(?:spend|spending|usage) (?:limit|cap)"
    r"|(?:account|organi[sz]ation|project|workspace|subscription) (?:\w+ ){0,3}"
    r"(?:suspended|disabled|deactivated|blocked|expired|not active|inactive|verified)"
    r"|(?:location|country|region) (?:\w+ )?not supported|unsupported country"
)
_PASSING_TROUBLE = (
    r"rate ?limit|too many requests|overloaded|try again later|temporarily unavailable|service unavailable"
    r"|bad gateway|gateway time|upstream (?:connect|request|timed)|no healthy (?:upstream|deployment)"
)


class Problem(NamedTuple):
    """A warning about an exchange that was read, but perhaps not correctly or not completely."""

    code: str
    message: str


@dataclass(frozen=True)
class Request:
    """A request as it is stored, with the model that it asks for."""

    method: str | None = None
    url: str | None = None
    headers: Mapping[str, Json] = field(default_factory=dict)
    body: Json = None
    model: str | None = None


class Summary(NamedTuple):
    """A short description of a response that is not a completion."""

    kind: str
    headline: str
    details: tuple[str, ...] = ()
    value: Json = None  # what to compare: vectors, models by name, or the body
    sources: Sequence[Json] = ()  # the stored values that `value` holds in full, if it is not the whole body


class Rest:
    """The parts of a response that are not in the model, under their own keys.

    They do not depend on where chunks were cut.
    """

    def __init__(self) -> None:
        self.fields: dict[str, Json] = {}
        self.echoes: dict[str, Json] = {}  # the request's settings as the response repeats them, by name
        self.layout: dict[str, Json] = {}  # types, roles and the like, which follow from what the reply says
        self.token_details: dict[str, Json] = {}  # what logprobs hold beside text and numbers, and their repeats
        self.recorder: dict[str, Json] = {}  # what the recorder adds
        self.volatile: dict[str, list[Json]] = {}  # the values of listed fields, by the word for their kind


@dataclass(frozen=True)
class Exchange:
    """A request and its response, in the terms that every recorder and API shares."""

    file: str
    container: str
    number: int = 0
    dialect: str | None = None
    kind: str = "unknown"
    test_id: str | None = None
    request: Request = field(default_factory=Request)
    status: int | None = None
    headers: Mapping[str, Json] = field(default_factory=dict)
    model: str | None = None  # as the response names it, else as requested
    streamed: bool = False
    chunks: int | None = None
    choices: tuple[Choice, ...] = ()
    prompt_tokens: Sequence[Token] = ()  # where the server scored the prompt too
    usage: Usage | None = None
    timings: Timings | None = None
    summary: Summary | None = None
    error: Failure | None = None
    problems: tuple[Problem, ...] = ()
    origin: Origin | None = None  # if it is a result of `rerun`
    # Most commands need neither the prompt nor the rest, so each is worked out on first use.
    read_prompt: Callable[[], Prompt] = field(default=Prompt, compare=False, repr=False)
    read_rest: Callable[[], Rest] = field(default=Rest, compare=False, repr=False)

    @property
    def is_model_call(self) -> bool:
        """Whether a model was asked for something. A download, a login or a list of models is no such call."""
        if self.kind == "error":
            return bool(self.prompt.messages)
        return self.kind in _MADE_BY_A_MODEL

    @property
    def has_wrong_key(self) -> bool:
        """Whether the server did not accept the API key. Some servers, such as Gemini's, say so with a 400."""
        if self.error and self.error.status == 400 and re.search(_WRONG_KEY, self.error.message):
            return True
        return self.status == 401

    @property
    def has_account_trouble(self) -> bool:
        """Whether its error is about the account's money or standing. Providers give that many different statuses."""
        return self.error is not None and self.error.says(_ACCOUNT_TROUBLE)

    @property
    def has_passing_trouble(self) -> bool:
        """Whether its error is about a busy server or a gateway, whatever its status."""
        return self.error is not None and self.error.says(_PASSING_TROUBLE)

    @property
    def has_logprobs(self) -> bool:
        return any(choice.tokens for choice in self.choices)

    @property
    def is_scored(self) -> bool:
        """Whether its reply is another model's, which the server was made to follow."""
        return self.origin is not None and self.origin.setup.follow

    @cached_property
    def prompt(self) -> Prompt:
        return self.read_prompt()

    @cached_property
    def rest(self) -> Rest:
        return self.read_rest()
