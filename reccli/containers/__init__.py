"""Whose file it is. One module per recorder, each with `read(source) -> StoredFile | None`; none knows any dialect."""

from reccli.containers import (
    bare,
    batch,
    curl,
    go_vcr,
    har,
    httprr,
    llama_stack,
    look_alikes,
    nock,
    plain_response,
    raw_http,
    ruby_vcr,
    vcrpy,
)
from reccli.containers.source import Source, StoredFile

# The first to take a file has it.
CONTAINERS = (
    llama_stack.read,
    go_vcr.read,
    vcrpy.read,
    ruby_vcr.read,
    look_alikes.read,
    har.read,
    nock.read,
    plain_response.read,
    httprr.read,
    raw_http.read,
    curl.read,
    batch.read,
    bare.read,
)


def recognise(source: Source) -> StoredFile | None:
    return next((tape for read in CONTAINERS if (tape := read(source))), None)
