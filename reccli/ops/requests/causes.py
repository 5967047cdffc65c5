"""Finds how a live request differs from a recorded one, and puts that cause into words."""

from collections.abc import Iterator, Sequence

from reccli.dialects.common.media import abridged
from reccli.ops.diff import differences, prompt_meaning, urls_and_headers
from reccli.ops.diff.differences import Difference
from reccli.ops.requests.parsed_request import ParsedRequest

_MOST_NAMED = 3


def compare_requests(stored: ParsedRequest, live: ParsedRequest) -> list[Difference]:
    return [
        *_compare_address(stored, live),
        *differences.compare_values(("model",), stored.model, live.model, 0),
        *differences.compare_aligned(("prompt",), stored.messages, live.messages, 0),
        *differences.compare_parameters(stored.parameters, live.parameters, 0),
    ]


def compare_spelling(stored: ParsedRequest, live: ParsedRequest) -> list[Difference]:
    """Return the differences between two requests that mean the same.

    A recorder may still tell them apart by an id, a null or the host.
    """
    found = list(differences.compare_values(("body",), abridged(stored.body), abridged(live.body), 0))
    if not found and stored.url != live.url and live.url:
        return [_url_difference(stored, live)]
    return found


def _compare_address(stored: ParsedRequest, live: ParsedRequest) -> Iterator[Difference]:
    if live.method and stored.method and live.method.upper() != stored.method.upper():
        yield Difference(("method",), stored.method, live.method)
    if live.url and stored.endpoint != live.endpoint:
        yield _url_difference(stored, live)


def _url_difference(stored: ParsedRequest, live: ParsedRequest) -> Difference:
    old, new = (urls_and_headers.without_credentials(side.url or "") for side in (stored, live))
    return Difference(("url",), old, new)


def is_noise(change: Difference) -> bool:
    return change.location[0] == "parameters" and change.location[1] in prompt_meaning.DELIVERY[1:]


def describe_cause(changes: Sequence[Difference]) -> str:
    """Describe some changes in a few words.

    The same kind of change gets the same words, so that requests can be grouped by cause.
    """
    phrases = list(dict.fromkeys(map(_phrase, changes)))
    if len(phrases) > _MOST_NAMED:
        phrases[_MOST_NAMED:] = ["more"]
    return ", ".join(phrases)


def _phrase(change: Difference) -> str:
    subject, *inner = change.location
    if subject == "body":
        return "the body is spelled differently"
    if subject != "parameters":
        return f"the {'URL' if subject == 'url' else subject} changed"
    if len(inner) > 1 or not change.only:
        return f"`{inner[0]}` changed"
    if change.only == "b":
        return f"`{inner[0]}` added"
    return f"`{inner[0]}` removed"
