"""What the user can choose about a server."""

from collections.abc import Collection, Mapping
from typing import NamedTuple


class ServerOptions(NamedTuple):
    hosts: Collection[str] = ()  # the names that it answers to, beside those of this machine
    origins: Collection[str] = ()  # of the web pages that may call it
    pace: float = 0  # seconds between the chunks of a stream


class RecordingOptions(NamedTuple):
    upstreams: Mapping[str, str] = {}
    rerecord: bool = False
    use_baseline: bool = True
