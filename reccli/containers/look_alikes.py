"""Cassettes of WebSocket frames or gRPC calls. They are named, and their messages kept as data, but not reassembled."""

from reccli.containers.common import bodies
from reccli.containers.common.http_fields import HttpFields, exchange
from reccli.containers.common.source import Source
from reccli.containers.common.syntaxes import YAML_INTERACTIONS
from reccli.containers.protocol import Container, StoredFile
from reccli.model import Problem, Summary


class Session(Container):
    syntaxes = (YAML_INTERACTIONS,)

    def __init__(self, name: str) -> None:
        self.name = name

    def read(self, source: Source) -> StoredFile | None:
        entries = source.root.at("interactions")
        keys: set[str] = set()
        for entry in entries.items():
            if entry.has():
                keys.update(entry.value)
        prefixes = {key.partition("_")[0] for key in keys if "_" in key}
        if "direction" in keys:
            kind, what = "websocket", "WebSocket session"
        elif {"request", "response"} <= prefixes:
            kind, what = "grpc", "gRPC session"
        else:
            return None
        problem = Problem("unknown-dialect", f"this is a {what}, not HTTP, so no reply is reassembled from it")
        summary = Summary(kind, f"{what}, {len(entries.value)} entries", value=entries.value)
        found = exchange(HttpFields(), HttpFields(body=bodies.structured(entries)))
        return StoredFile(Session(kind), [found._replace(summary=summary, problems=[problem])], source.store)


CONTAINER = Session("session")
