"""Writes JSON Lines."""

from collections.abc import Iterable

from reccli.model import (
    Json,
)
from reccli.wire import json_text


def encode_rows(objects: Iterable[Json]) -> bytes:
    return b"".join([json_text.dump(item) + b"\n" for item in objects])
