"""Finds the keys that a request carries in its headers and its URL, and tells them from dummies."""

import re
from collections.abc import Mapping
from urllib.parse import parse_qsl

from reccli.model import Json
from reccli.ops.secrets import names, shapes


def list_sent(url: str, headers: Mapping[str, Json]) -> dict[str, list[str]]:
    """Return each real key, without a scheme such as `Bearer`, with the headers and parameters that hold it."""
    fields = [(name, value) for name, value in headers.items() if names.is_credential(name, "headers")]
    fields += [(name, value) for name, value in parse_qsl(url.partition("?")[2]) if names.is_credential(name)]
    keys: dict[str, list[str]] = {}
    for name, value in fields:
        words = value.split() if isinstance(value, str) else []
        if words and not is_like_a_word(words[-1]) and not shapes.is_placeholder(words[-1]):
            keys.setdefault(words[-1], []).append(name.lower())
    return keys


def is_like_a_word(key: str) -> bool:
    """Tell whether a key is so plain that a model may well say it, as `ollama` or `not-needed`."""
    return bool(re.fullmatch(r".{,5}|\D{,11}", key))
