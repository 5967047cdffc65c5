"""Cassettes of Ruby's VCR, and of R's vcr, which copies its layout."""

from reccli.containers.common import bodies, headers
from reccli.containers.common.http_fields import HttpFields, exchanges_in
from reccli.containers.common.source import Source
from reccli.containers.common.syntaxes import YAML_PREAMBLE, Language, Syntax, line_starting
from reccli.containers.protocol import Container, StoredFile
from reccli.wire.nodes import Node


class RubyVcr(Container):
    name = "ruby-vcr"
    entries_at = ("http_interactions",)
    syntaxes = (Syntax(Language.YAML, YAML_PREAMBLE + rb"http_interactions:"),)
    json_marks = (rb'"http_interactions"',)
    text_marks = (line_starting(b"http_interactions:"),)
    replay_matches = frozenset(("url",))
    plays_each_once = True

    def read(self, source: Source) -> StoredFile | None:
        entries = source.root.at("http_interactions")
        if not isinstance(entries.value, list):
            return None
        return StoredFile(self, exchanges_in(entries, source, _fields), source.store)


def _fields(source: Source, message: Node) -> HttpFields:
    status = message.at("status")
    if status.has():  # in R it is a plain number, and was once under `status_code`
        status = status.first("code", "status_code")
    body = message.at("body")
    return HttpFields(
        method=message.at("method"),
        url=message.at("uri"),
        status=status,
        headers=headers.mapping(message.at("headers")),
        body=bodies.stored(body.first("string", "base64_string", "raw_gzip"), source.budget),
    )


CONTAINER = RubyVcr()
