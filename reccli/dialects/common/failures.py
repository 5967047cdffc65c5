"""Reads the errors that an API reports in a body.

Their shapes vary more by server than by dialect, so all dialects share this.
"""

import re

from reccli.model import Failure, Json
from reccli.wire import json_text
from reccli.wire.patches import lookup

_MESSAGE_KEYS = ("message", "Message", "detail", "error", "errors", "content", "msg", "title")
_ENVELOPE_KEYS = {"error", "type", "request_id", "output", "status", "code", "message", "object", "param", "user_id"}


def find(event: Json) -> Failure | None:
    """Return the error that an event or a body reports, or None."""
    if event.get("error") or "error" in (event.get("type"), event.get("object")):
        return describe(event)
    return None


def is_only_an_error(event: Json) -> bool:
    """Tell whether a bare body is an API's error, rather than some other JSON with an `error` key."""
    return isinstance(event, dict) and event.keys() <= _ENVELOPE_KEYS and find(event) is not None


def describe(body: Json, status: int | None = None) -> Failure:
    """Return the message, type and status of a body that is known to be an error.

    The message may be nested several levels deep.
    """
    kind = None
    while isinstance(body, dict | list) and body:
        if isinstance(body, list):
            body = body[0]
            continue
        kind = _kind(body) or kind
        status = status or _status(body)
        key = _message_key(body)
        if key is None and len(body) == 1 and lookup(body, only := next(iter(body)), "message"):
            key = kind = only  # an AWS exception, under its name
        if key is None:
            return Failure(json_text.readable(body), kind, status)
        body = body[key]
    if not body:
        return Failure("no details", kind, status)
    return Failure(_plain(str(body)), kind, status)


def _kind(body: Json) -> str | None:
    for key in ("type", "status", "code"):
        if isinstance(label := body.get(key), str) and label != "error":
            return label
    return None


def _status(body: Json) -> int | None:
    for key in ("status_code", "code", "status"):
        if type(number := body.get(key)) is int and 400 <= number < 600:
            return number
    return None


def _message_key(body: Json) -> str | None:
    if body.get("message") and isinstance(body.get("error"), dict):
        return "error"
    for key in _MESSAGE_KEYS:
        if body.get(key):
            return key
    return None


def _plain(text: str) -> str:
    """Return an error's text, or just the title if it is an HTML page."""
    text = text.strip()
    if text.startswith("<") and (title := re.search(r"<title>([^<]*)</title>", text, re.IGNORECASE)):
        return f"{title[1].strip()} (an HTML page)"
    return text
