"""How a live request differs from a recorded one, in `diff`'s terms."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from urllib.parse import parse_qsl

from reccli import dialects
from reccli.dialects.common import prompts
from reccli.dialects.common.media import abridged
from reccli.model import Json
from reccli.ops.diff import http_fields, prompt_meaning, values
from reccli.ops.diff.links import Links
from reccli.ops.diff.values import Difference
from reccli.wire.nodes import Node
from reccli.wire.patches import walk

_MOST_NAMED = 3


class Asked:
    """What a request asks, as plain values."""

    def __init__(self, method: str | None, url: str | None, body: Json) -> None:
        self.method = method
        self.url = url
        self.body = body
        self.model = prompts.requested_model(body, url)
        self.prompt = dialects.read_prompt(Node(body), url)
        links = Links({}, 0)
        self.messages = prompt_meaning.messages(self.prompt, links)
        self.parameters = {name: each.value for name, each in prompt_meaning.settings(self.prompt, links).items()}
        for name in filter(self.prompt.parameters.__contains__, prompt_meaning.DELIVERY):
            self.parameters[name] = self.prompt.parameters[name]

    @cached_property
    def endpoint(self) -> tuple[str, list[tuple[str, str]]]:
        """The path and the query. The host is the test machine's business."""
        address, _, query = http_fields.without_credentials(self.url or "").partition("?")
        return address.partition("://")[2].partition("/")[2], sorted(parse_qsl(query))

    @cached_property
    def words(self) -> list[str]:
        """Of the messages, or of all that is asked where there are none."""
        found = []
        for _, value in walk(self.messages or self.parameters):
            if isinstance(value, str):
                found += value.split()
        return found

    @cached_property
    def leaves(self) -> set[str]:
        return {
            f"{location}{value!r}" for location, value in walk(self.parameters) if not isinstance(value, dict | list)
        }


def between(stored: Asked, live: Asked) -> list[Difference]:
    return [
        *_of_the_address(stored, live),
        *values.differences(("model",), stored.model, live.model, 0),
        *values.aligned(("prompt",), stored.messages, live.messages, 0),
        *_of_parameters(dict(stored.parameters), dict(live.parameters)),
    ]


def in_spelling(stored: Asked, live: Asked) -> list[Difference]:
    """Where two requests mean the same, a recorder may still tell them apart: by an id, a null or the host."""
    found = list(values.differences(("body",), abridged(stored.body), abridged(live.body), 0))
    if not found and stored.url != live.url and live.url:
        return [_of_urls(stored, live)]
    return found


def _of_the_address(stored: Asked, live: Asked) -> Iterator[Difference]:
    if live.method and stored.method and live.method.upper() != stored.method.upper():
        yield Difference(("method",), stored.method, live.method)
    if live.url and stored.endpoint != live.endpoint:
        yield _of_urls(stored, live)


def _of_urls(stored: Asked, live: Asked) -> Difference:
    old, new = (http_fields.without_credentials(side.url or "") for side in (stored, live))
    return Difference(("url",), old, new)


def _of_parameters(stored: dict[str, Json], live: dict[str, Json]) -> Iterator[Difference]:
    if isinstance(stored.get("tools"), list) and isinstance(live.get("tools"), list):
        yield from values.aligned(("parameters", "tools"), stored.pop("tools"), live.pop("tools"), 0)
    yield from values.differences(("parameters",), stored, live, 0)


def is_noise(change: Difference) -> bool:
    return change.location[0] == "parameters" and change.location[1] in prompt_meaning.DELIVERY[1:]


def cause(changes: Sequence[Difference]) -> str:
    """The same words for the same kind of change, so that a run can be grouped by them."""
    phrases = list(dict.fromkeys(map(_phrase, changes)))
    if len(phrases) > _MOST_NAMED:
        phrases[_MOST_NAMED:] = ["more"]
    return ", ".join(phrases)


def _phrase(change: Difference) -> str:
    subject, *inner = change.location
    if subject == "body":
        return "the body is spelled differently"
    if subject != "parameters":
        return f"the {subject} changed".replace("url", "URL")
    if len(inner) > 1 or not change.only:
        return f"`{inner[0]}` changed"
    if change.only == "b":
        return f"`{inner[0]}` added"
    return f"`{inner[0]}` removed"
