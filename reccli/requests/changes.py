"""Finds how a live request differs from a recorded one, and names each field as the request's body does."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from reccli.dialects.common.media import abridged
from reccli.meaning import differences, prompt_meaning, urls_and_headers
from reccli.meaning.differences import Difference
from reccli.model import Location, Media, Message, Text
from reccli.requests.parsed_request import ParsedRequest
from reccli.wire import jsonpath
from reccli.wire.patches import lookup


@dataclass(frozen=True)
class RequestChange(Difference):
    """A difference between two requests. Its `location` is in the terms that all APIs share."""

    field: str = ""  # as it is in the file, such as `inferenceConfig.stopSequences[0]`
    parameter: str | None = None  # the start of that path, if the field is in a parameter
    media: str | None = None  # what holds the field, such as "image", if that is no text

    @property
    def is_in_the_prompt(self) -> bool:
        return self.location[0] == "prompt"

    @property
    def is_noise(self) -> bool:
        return self.parameter is not None and self.location[1] in prompt_meaning.DELIVERY[1:]


def compare_requests(stored: ParsedRequest, live: ParsedRequest) -> list[RequestChange]:
    found = [*_compare_address(stored, live), *_compare_model(stored, live)]
    for each in differences.compare_aligned(("prompt",), stored.messages, live.messages, 0):
        change = _named(each, _locate_in_messages(each, stored, live))
        found.append(replace(change, media=_find_media(each, stored, live)))
    return [*found, *_compare_parameters(stored, live)]


def compare_spelling(stored: ParsedRequest, live: ParsedRequest) -> list[RequestChange]:
    """Return the differences between two requests that mean the same.

    A recorder may still tell them apart by an id, a null or the host.
    """
    in_the_body = differences.compare_values(("body",), abridged(stored.body), abridged(live.body), 0)
    found = [_named(each, each.location[1:] or each.location) for each in in_the_body]
    if not found and stored.url != live.url and live.url:
        return [_url_change(stored, live)]
    return found


def _named(difference: Difference, location: Location, parameter: str | None = None) -> RequestChange:
    field = f"{parameter or ''}{jsonpath.expression_for(location).removeprefix('$')}".removeprefix(".")
    return RequestChange(**vars(difference), field=field, parameter=parameter)


def _compare_address(stored: ParsedRequest, live: ParsedRequest) -> Iterator[RequestChange]:
    if live.method and stored.method and live.method.upper() != stored.method.upper():
        yield RequestChange(("method",), stored.method, live.method, field="method")
    if live.url and stored.spelled_endpoint != live.spelled_endpoint:
        yield _url_change(stored, live)


def _compare_model(stored: ParsedRequest, live: ParsedRequest) -> Iterator[RequestChange]:
    for each in differences.compare_values(("model",), stored.model, live.model_in_place_of(stored), 0):
        yield _named(each, ("model",))


def _url_change(stored: ParsedRequest, live: ParsedRequest) -> RequestChange:
    old = urls_and_headers.without_credentials(stored.url or "")
    new = urls_and_headers.without_credentials(live.url or "")
    return RequestChange(("url",), old, new, field="url")


def _compare_parameters(stored: ParsedRequest, live: ParsedRequest) -> Iterator[RequestChange]:
    old, new = dict(stored.parameters), dict(live.parameters)
    for name in sorted(old.keys() & new.keys()):
        if stored.stored_names[name] != live.stored_names[name]:  # such as `max_tokens` and `max_completion_tokens`
            yield _named(differences.removed(("parameters", name), old.pop(name)), (), stored.stored_names[name])
            yield _named(differences.added(("parameters", name), new.pop(name)), (), live.stored_names[name])
    for each in differences.compare_parameters(old, new, 0):
        name = str(each.location[1])
        yield _named(each, each.location[2:], stored.stored_names.get(name) or live.stored_names[name])


def _find_media(difference: Difference, stored: ParsedRequest, live: ParsedRequest) -> str | None:
    """Return the kind of the image, sound or file that a difference is in, or None."""
    _, index, *inner = difference.location
    if inner[:1] != ["parts"] or len(inner) < 2:
        return None
    is_new_part = difference.only == "b" and len(inner) == 2
    kind = lookup(difference.b, "type") if is_new_part else lookup(stored.messages, index, *inner[:2], "type")
    for message in (live if is_new_part else stored).prompt.messages:
        if any(isinstance(part, Media) and part.kind == kind for part in message.flattened()):
            return str(kind)
    return None


def _locate_in_messages(difference: Difference, stored: ParsedRequest, live: ParsedRequest) -> Location:
    """Return the place in the body of a changed text or call, or else of the message that holds the change."""
    _, index, *inner = difference.location
    is_new_message = difference.only == "b" and not inner
    message: Message = (live if is_new_message else stored).prompt.messages[int(index)]
    if inner == ["text"]:
        for part in message.flattened():
            if type(part) is Text and f"\n{part.text}\n" not in f"\n{difference.b}\n":
                return part.location
    if inner[:1] == ["tool_calls"] and inner[2:3] == ["arguments"]:
        return (*message.tool_calls[int(inner[1])].location, *inner[3:])
    if inner and (difference.only or lookup(stored.body, *message.location, inner[0]) is not None):
        return (*message.location, *inner[:1])
    return message.location
