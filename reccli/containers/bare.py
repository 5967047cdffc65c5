"""A file that holds only a response body.

Any file could be taken for one, so it counts only if a dialect recognises it.
"""

from reccli.containers.common import bodies
from reccli.containers.common.http_fields import HttpFields, exchange
from reccli.containers.common.source import Source
from reccli.containers.protocol import Container, StoredFile
from reccli.wire.nodes import Node
from reccli.wire.patches import apply


class Bare(Container):
    name = "bare"
    text_marks = (rb"\A\s*+(?:data: ?\{|event: )",)
    is_bare = True

    def read(self, source: Source) -> StoredFile | None:
        if source.root.value is not None:
            response = HttpFields(body=bodies.structured(source.root))
            return StoredFile(self, [exchange(HttpFields(), response)], source.store)
        body = bodies.stored(Node(source.data), source.budget)
        if body.frames.framing in ("text", "binary"):
            return None
        response = HttpFields(body=body)
        return StoredFile(self, [exchange(HttpFields(), response)], lambda patch: bytes(apply(None, patch)))


CONTAINER = Bare()
