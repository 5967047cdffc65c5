"""Lists what a request offered and asked for, which `show --full` adds to the conversation."""

from collections.abc import Iterator

from reccli.model.demands import DemandKind
from reccli.output import labels
from reccli.recording.exchanges import LocatedExchange
from reccli.wire import json_text


def list_sections(located: LocatedExchange) -> Iterator[tuple[str, list[str]]]:
    """Yield a title and its paragraphs for the request's tools, and for its schema or pattern."""
    exchange = located.exchange
    if exchange.prompt.tools:
        yield "tools", [json_text.readable(tool.definition) for tool in exchange.prompt.tools]
    if exchange.request.body is None:
        return
    for demand in located.read_demands(exchange.request.body, exchange.prompt):
        if demand.kind in (DemandKind.JSON, DemandKind.PATTERN):
            title = "schema" if demand.kind is DemandKind.JSON else "pattern"
            yield title, [labels.data(demand.value) if demand.value else "any JSON"]
