"""Answers a client that only wants to know whether the server is there, or whether it speaks WebSocket."""

from reccli.serve import outcomes
from reccli.serve.responses import Playback
from reccli.serve.routing import Routed


def refuse_websocket(routed: Routed) -> Playback | None:
    """Return the status on which clients fall back to HTTP, if a request asks for a WebSocket."""
    if "websocket" not in routed.http.headers.get("upgrade", "").lower():
        return None
    return outcomes.make_refusal(426, "reccli speaks no WebSocket; use HTTP")


def answer_if_probe(routed: Routed) -> Playback | None:
    """Return the answer to a request that no recording holds, if it asks for no content."""
    if routed.http.method in ("HEAD", "OPTIONS") or (routed.http.method, routed.path) == ("GET", "/"):
        return Playback(200, {}, b"")
    return None
