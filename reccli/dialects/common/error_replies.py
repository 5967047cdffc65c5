"""The helpers with which dialects build their error replies."""

from collections.abc import Mapping
from typing import NamedTuple

from reccli.model import Json


class ErrorReply(NamedTuple):
    """The response with which an API reports an HTTP error."""

    body: Json
    headers: Mapping[str, str] = {}
    attempts: int = 1  # how often the API's own SDK sends the request by default, before it raises this error
    legacy_attempts: int = 1  # the same, in an older retry mode that the SDK still has


def is_retried(status: int) -> bool:
    """Tell whether SDKs usually send a request again after this status."""
    return status in (408, 409, 429) or status >= 500


def reason_phrase(status: int) -> str:
    from http import HTTPStatus

    return {known.value: known.phrase for known in HTTPStatus}.get(status, "Server error")


def name_for_status(names: Mapping[int, str], status: int) -> str:
    """Return an API's name for a status. One that it does not list takes the name of 400 or of 500."""
    return names.get(status) or names[status // 100 * 100]
