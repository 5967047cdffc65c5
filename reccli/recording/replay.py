"""Finds faults that reccli reads past, but that would break a client on replay."""

from reccli.recording.exchanges import LocatedExchange
from reccli.recording.reading import Recording

_COMPRESSIONS = ("gzip", "deflate", "brotli", "zstd")


def find_replay_problem(recording: Recording, located: LocatedExchange) -> str | None:
    """Return a warning if a body is compressed but no header says so.

    A recorder hands the client the body as stored, and the client unpacks it only if told to.
    """
    compressions = [layer for layer in located.stored.response.packing if layer in _COMPRESSIONS]
    if not compressions or not recording.container.replay_matches or located.exchange.kind == "unknown":
        return None
    if any(name.lower() == "content-encoding" for name in located.exchange.headers):
        return None
    return f"the body is packed with {compressions[0]}, but no Content-Encoding header tells the client so"
