"""Whose file it is. One module per recorder, each with a `CONTAINER` that fits the protocol; none knows any dialect."""

import re
from functools import cache
from importlib import import_module

from reccli.containers.common.source import Source
from reccli.containers.protocol import Container, Ownership, StoredFile

# The first to take a file has it. Each is imported only when its turn comes, since git's driver starts for every file.
CONTAINERS = (
    "llama_stack",
    "go_vcr",
    "cassetter",
    "vcrpy",
    "langchain",
    "ruby_vcr",
    "look_alikes",
    "har",
    "nock",
    "azure_proxy",
    "seinfeld",
    "exvcr",
    "httpmock",
    "wiremock",
    "datadog",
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


def holds_bodies(folder: str) -> bool:
    """Whether a folder of this name has the bodies of recordings elsewhere."""
    patterns = filter(None, (_container(module).body_folder for module in CONTAINERS))
    return any(re.fullmatch(pattern, folder) for pattern in patterns)


def likely_owner(path: str, head: bytes) -> Ownership | None:
    for module in CONTAINERS:
        if ownership := _container(module).likely_owner(path, head):
            return ownership
    return None
