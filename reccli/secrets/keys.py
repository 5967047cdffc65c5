"""Finds the keys in a request's headers and URL, and in the environment, and tells them from dummies."""

import re
from collections.abc import Mapping
from urllib.parse import parse_qsl

from reccli.dialects.common import vocabulary
from reccli.model import Json
from reccli.secrets import names, shapes

_WORDS_OF_A_SECRET = {"key", "apikey", "token", "secret", "password", "passwd", "pass", "pat"}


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


def list_in_environment(environment: Mapping[str, str]) -> list[str]:
    """Return the values of variables such as `HF_TOKEN`. In `OPENAI_KEY_PROD`, the value must be random too."""
    found = []
    for name, value in environment.items():
        words = vocabulary.split_words(name)
        if _WORDS_OF_A_SECRET.isdisjoint(words) or value.startswith(("/", "~", ".")) or len(value) < 8:
            continue
        is_named_so = words[-1] in ("pass", "pat") or names.is_credential(name)
        could_be_one = not (value.isdigit() or shapes.is_words(value) or shapes.is_public(value))
        if not shapes.is_placeholder(value) and could_be_one and (is_named_so or shapes.is_random(value)):
            found.append(value)
    return found


def is_like_a_word(key: str) -> bool:
    """Tell whether a key is so plain that a model may well say it, as `ollama` or `not-needed`."""
    return bool(re.fullmatch(r".{,5}|\D{,11}", key))
