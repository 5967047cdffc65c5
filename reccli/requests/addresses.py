"""Decides whether two URLs mean the same endpoint, whichever server and base URL each client was given."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from reccli.meaning import urls_and_headers
from reccli.secrets import names

_ORIGIN = re.compile(r"(?:\w+://)?[^/?]*")  # a scrubber may have left a placeholder there
_VERSION = re.compile(r"v\d+(?:-?(?:alpha|beta)\d*)?")
_OF_THE_CLIENT = re.compile(r"api-version=.*|alt=sse")  # these change no reply, and neither does a credential

_NAMES_A_MODEL = frozenset(("deployments", "engines", "endpoints", "model", "models"))  # as the step after it does
_NO_PREFIX = _NAMES_A_MODEL | {"chat"}  # `chat/completions` is another operation than `completions`


class Address(NamedTuple):
    path: str
    steps: tuple[str, ...]  # without the API's versions
    resource: tuple[str, ...]  # the steps after the last version
    query: tuple[tuple[str, str], ...]

    def agrees_with(self, other: "Address", *, has_body: bool) -> bool:
        """Tell whether one path ends with the other, and the queries are equal.

        With no body to tell them apart, `/v1/files` must not pass for the end of `/v1/vector_stores/1/files`.
        """
        shorter, longer = sorted((self, other), key=lambda address: len(address.steps))
        if self.query != other.query or longer.steps[-len(shorter.steps) :] != shorter.steps:
            return False
        return has_body or len(longer.resource) <= len(shorter.steps)

    def has_operation_of(self, other: "Address") -> bool:
        """Tell whether two paths ask for the same thing, whatever their queries, and whether or not they stream."""
        mine = urls_and_headers.unstreamed("/" + "/".join(self.steps))
        theirs = urls_and_headers.unstreamed("/" + "/".join(other.steps))
        return mine.endswith(theirs) or theirs.endswith(mine)


def is_only_respelled(old_url: str, new_url: str) -> bool:
    """Tell whether a URL has gained no more than another API version or path prefix, so that its reply still holds."""
    old, new = read_address(old_url), read_address(new_url)
    if origin_of(old_url) != origin_of(new_url) or ("alt=sse" in old_url) != ("alt=sse" in new_url):
        return False
    shared = 0  # the steps at the end
    while shared < min(len(old.steps), len(new.steps)) and old.steps[-1 - shared] == new.steps[-1 - shared]:
        shared += 1
    prefixes = {*old.steps[: len(old.steps) - shared], *new.steps[: len(new.steps) - shared]}
    if old.query != new.query or not shared or not prefixes.isdisjoint(_NO_PREFIX):
        return False
    return old.resource == new.resource or old.agrees_with(new, has_body=True)


def origin_of(url: str) -> str:
    found = _ORIGIN.match(url)
    return found[0] if found else ""


def without_origin(url: str) -> str:
    return url.removeprefix(origin_of(url))


@lru_cache(maxsize=256)  # thousands of requests share a few URLs
def read_address(url: str) -> Address:
    path, _, query = without_origin(url).partition("#")[0].partition("?")
    steps: list[str] = []
    resource: list[str] = []
    written = [step for step in unquote(path).split("/") if step]
    for position, step in enumerate(written):
        if _VERSION.fullmatch(step) and not _is_an_id(written, position):
            resource = []
        else:
            steps.append(step)
            resource.append(step)
    parameters = sorted(filter(_counts, parse_qsl(query, keep_blank_values=True)))
    return Address(path, tuple(steps), tuple(resource), tuple(parameters))


def _is_an_id(steps: list[str], position: int) -> bool:
    """Tell whether a step such as `v2` names a resource: it ends the path, or follows a collection such as `files`."""
    if position == 0:
        return False
    *earlier, previous = steps[:position]
    is_within_the_api = any(map(_VERSION.fullmatch, earlier))
    return position == len(steps) - 1 or previous in _NAMES_A_MODEL or (is_within_the_api and previous.endswith("s"))


def _counts(parameter: tuple[str, str]) -> bool:
    return not _OF_THE_CLIENT.fullmatch("=".join(parameter)) and not names.is_private(parameter[0])
