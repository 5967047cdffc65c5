"""The responses that `serve` sends."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple


class Playback(NamedTuple):
    """A response whose whole body is at hand, as `serve` sends it."""

    status: int
    headers: Mapping[str, str]
    body: bytes
    is_stream: bool = False
    is_cut: bool = False  # the connection is to break where the body stops


class Relay(NamedTuple):
    """A response that is passed on while it still arrives."""

    status: int
    headers: Mapping[str, str]
    chunks: Iterable[bytes]


class StreamCutError(Exception):
    """Raised by a relay's chunks where the response broke off, so that the client's connection breaks too."""
