"""A home-made recording: one object with `status`, `headers` and `body`."""

from reccli.containers.common import bodies, headers
from reccli.containers.common.http_fields import HttpFields, exchange
from reccli.containers.common.source import Source
from reccli.containers.common.syntaxes import yaml_with
from reccli.containers.protocol import Container, StoredFile


class PlainResponse(Container):
    name = "status-headers-body"
    syntaxes = (yaml_with(b"status", opening=rb"headers:|body:"),)
    json_marks = (rb'\A\s*\{\s*"status"\s*:\s*[1-5]\d\d\s*,\s*"headers"',)

    def read(self, source: Source) -> StoredFile | None:
        root = source.root
        if not root.has("status", "headers", "body") or not root.at("headers").has():
            return None
        response = HttpFields(
            status=root.at("status"),
            headers=headers.mapping(root.at("headers"), lists=False),
            body=bodies.stored(root.at("body"), source.budget),
        )
        return StoredFile(self, [exchange(HttpFields(), response)], source.store)


CONTAINER = PlainResponse()
