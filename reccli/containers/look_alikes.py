"""Cassettes of WebSocket frames or gRPC calls. They are named, and their messages kept as data, but not reassembled."""

from reccli.containers import bodies
from reccli.containers.http_fields import HttpFields, capture
from reccli.containers.source import Source, StoredFile
from reccli.model import Problem, Summary


def read(source: Source) -> StoredFile | None:
    interactions = source.root.at("interactions")
    keys = {key for entry in interactions.items() if entry.has() for key in entry.value}
    if "direction" in keys:
        kind, what = "websocket", "WebSocket session"
    elif any(key.startswith("request_") for key in keys) and any(key.startswith("response_") for key in keys):
        kind, what = "grpc", "gRPC session"
    else:
        return None
    problem = Problem("unknown-dialect", f"this is a {what}, not HTTP, so no reply is reassembled from it")
    summary = Summary(kind, f"{what}, {len(interactions.value)} entries", value=interactions.value)
    found = capture(HttpFields(), HttpFields(body=bodies.structured(interactions)), [problem])
    return StoredFile(kind, [found._replace(summary=summary)], source.store)
