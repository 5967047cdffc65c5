"""Output files of batch jobs: OpenAI's, Anthropic's and LLM Engine's. Each result is one exchange."""

from reccli.containers import bodies
from reccli.containers.http_fields import HttpFields, capture
from reccli.containers.source import Node, Source, StoredExchange, StoredFile
from reccli.model import Failure
from reccli.wire import json_stream


def read(source: Source) -> StoredFile | None:
    lines = json_stream.read(source.data) if source.broken_json and b'"custom_id"' in source.data else None
    root = Node(lines.value) if lines else source.root
    results = list(root.items()) if isinstance(root.value, list) else [root]
    if not results or not all(map(_is_result, results)):
        return None
    captures = [_capture(result) for result in results]
    captures[-1] = captures[-1]._replace(problems=lines.problems if lines else ())
    return StoredFile("batch", captures, lines.write if lines else source.store)


def _is_result(node: Node) -> bool:
    if node.has("custom_id"):
        return node.has("response") or node.has("result") or node.has("error")
    return bool(node.location) and node.has("text", "num_completion_tokens")


def _capture(result: Node) -> StoredExchange:
    if not result.has("custom_id"):
        return capture(HttpFields(), HttpFields(body=bodies.structured(result)))
    places = [("response", "body"), ("result", "message"), ("result", "error")]
    body = next((node for place in places if (node := result.at(*place)).value), result)
    status = result.at("response", "status_code")
    found = capture(HttpFields(), HttpFields(status=status if status.value else None, body=bodies.structured(body)))
    if (outcome := result.at("result", "type").value) in ("canceled", "expired"):
        return found._replace(error=Failure(f"the batch {outcome} before this request ran", outcome))
    return found
