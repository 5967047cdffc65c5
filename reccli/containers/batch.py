"""Output files of batch jobs: OpenAI's, Anthropic's and LLM Engine's. Each result is one exchange."""

from reccli.containers.common import bodies
from reccli.containers.common.http_fields import HttpFields, exchange
from reccli.containers.common.source import Source
from reccli.containers.common.syntaxes import yaml_with
from reccli.containers.protocol import Container, StoredExchange, StoredFile
from reccli.model import Failure
from reccli.wire import json_stream
from reccli.wire.nodes import Node

_BODY_PLACES = (("response", "body"), ("result", "message"), ("result", "error"))


class Batch(Container):
    name = "batch"
    syntaxes = (yaml_with(b"custom_id", opening=rb"- +\w+:"),)
    json_marks = (rb'"custom_id"',)

    def read(self, source: Source) -> StoredFile | None:
        root, store, lines = source.root, source.store, None
        if source.broken_json and b'"custom_id"' in source.data:
            lines = json_stream.read(source.data)
        if lines:
            root = Node(lines.value)
        if isinstance(root.value, list):
            results = list(root.items())
        else:
            results = [root]
        results = [result for result in results if not (lines and isinstance(result.value, str))]  # broken lines
        if not results or not all(map(_is_result, results)):
            return None
        exchanges = [_exchange(result) for result in results]
        if lines:
            exchanges[-1] = exchanges[-1]._replace(problems=lines.problems)
            return StoredFile(self, exchanges, lines.write)
        return StoredFile(self, exchanges, store)


def _is_result(node: Node) -> bool:
    if node.has("custom_id"):
        return node.has("response") or node.has("result") or node.has("error")
    return bool(node.location) and node.has("text", "num_completion_tokens")


def _exchange(result: Node) -> StoredExchange:
    body = result
    for place in _BODY_PLACES:
        if result.has("custom_id") and result.get(*place):
            body = result.at(*place)
            break
    response = HttpFields(body=bodies.structured(body))
    if result.get("response", "status_code"):
        response = response._replace(status=result.at("response", "status_code"))
    found = exchange(HttpFields(), response, result)
    if (outcome := result.get("result", "type")) in ("canceled", "expired"):
        return found._replace(error=Failure(f"the batch {outcome} before this request ran", outcome))
    return found


CONTAINER = Batch()
