"""Change one value at a time, and see whether `diff` and the git driver notice.

python -m tests.sweep FOLDER    the kinds of field in its recordings that they do not see
"""

import json
import re
import sys
from pathlib import Path

from reccli.dialects.common import volatile
from reccli.diff import textconv_view
from reccli.errors import ReccliError
from reccli.meaning import compare
from reccli.meaning.operands import Rules, operand
from reccli.wire.patches import Put, apply, gather, walk
from tests.support import URL, interaction, read, sse

_ID_OR_TIME = re.compile(
    r"(?:^|_)(?:ids?|at|time|created|updated|timestamp|duration|ms)$|[a-z](?:Id|At|Time|Ms|Latency)$"
)
_LARGEST_EXCHANGE = 200_000  # characters; a larger one is parsed too often


def recorded(exchange, url=URL):
    """A recording of `{"request": body, "response": body or list of events}`."""
    response = exchange["response"]
    body = sse(response, done=False) if isinstance(response, list) else json.dumps(response)
    return read({"version": 1, "interactions": [interaction(body, exchange["request"], url=url)]})


def leaves(exchange):
    return [(location, value) for location, value in walk(exchange) if isinstance(value, str | int | float)]


def changed(exchange, location, value):
    if isinstance(value, bool):
        other = not value
    elif isinstance(value, str):
        other = "Z" + value
    else:
        other = value + 1
    return apply(exchange, gather([(location, Put(other))]))


def is_seen_by_diff(a, b):
    if len(a.located) != len(b.located):
        return True
    return bool(compare.compare(operand(a, 0, Rules()), operand(b, 0, Rules()), Rules()).changes)


def is_seen_by_git(a, b):
    return textconv_view.text(a) != textconv_view.text(b)


def listed_as_volatile(recording, exchange):
    """The locations of the fields that its dialect lists, and of all that is inside them."""
    response, found = exchange["response"], set()
    events = enumerate(response) if isinstance(response, list) else [(None, response)]
    for number, event in events:
        start = ("response",) if number is None else ("response", number)
        for location, _, value in volatile.find(event, recording.located[0].volatile):
            found.update(place for place, _ in walk(value, (*start, *location)))
    return found


def exchanges_in(folder):
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        try:
            recording = read(path)
        except ReccliError:
            continue
        for located in recording.located:
            exchange = {"request": located.stored.request or {"model": "m"}, "response": located.stored.response.value}
            is_json = isinstance(exchange["request"], dict) and isinstance(exchange["response"], dict | list)
            is_json = is_json and not any(isinstance(value, bytes) for _, value in walk(exchange))
            if (
                is_json
                and located.exchange.kind not in ("grpc", "websocket")
                and len(located.replies) <= 1
                and len(repr(exchange)) < _LARGEST_EXCHANGE
            ):
                yield located.exchange, exchange


def sweep(folder):
    """For each kind of field, whether `diff` and the git driver see a change of its first value."""
    seen = {}
    for model, exchange in exchanges_in(folder):
        url = model.request.url or URL
        original = recorded(exchange, url)
        for location, value in leaves(exchange):
            steps = [step for step in location if isinstance(step, str)]
            kind = f"{model.dialect or model.kind}: {'.'.join(steps)}"
            if kind not in seen and not _ID_OR_TIME.search(steps[-1]) and "timings" not in steps:
                other = recorded(changed(exchange, location, value), url)
                seen[kind] = is_seen_by_diff(original, other), is_seen_by_git(original, other)
    return seen


if __name__ == "__main__":
    results = sweep(Path(sys.argv[1]))
    for index, tool in enumerate(("diff", "reccli-textconv")):
        hidden = sorted(kind for kind, result in results.items() if not result[index])
        print(f"{tool} hides {len(hidden)} of {len(results)} kinds that are not ids or times", *hidden, sep="\n  ")
