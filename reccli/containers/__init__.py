"""Whose file it is. One module per recorder, each with a `CONTAINER` that fits the protocol; none knows any dialect."""

from functools import cache
from importlib import import_module

from reccli.containers.protocol import Container, StoredFile
from reccli.containers.source import Source

# The first to take a file has it. Each is imported only when its turn comes, since git's driver starts for every file.
CONTAINERS = (
    "llama_stack",
    "go_vcr",
    "vcrpy",
    "ruby_vcr",
    "look_alikes",
    "har",
    "nock",
    "plain_response",
    "httprr",
    "raw_http",
    "curl",
    "batch",
    "bare",
)


@cache
def _container(module: str) -> Container:
    container: Container = import_module(f"{__name__}.{module}").CONTAINER
    return container


def recognise(source: Source) -> StoredFile | None:
    for module in CONTAINERS:
        if stored := _container(module).read(source):
            return stored
    return None
