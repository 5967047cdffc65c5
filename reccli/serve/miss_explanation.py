"""Explains a request that `serve` has no answer to, in the way that `why` does."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from reccli.model.sent import SentRequest
from reccli.requests import addresses, explain
from reccli.requests.explanation import Explanation
from reccli.requests.nearest import RecordedTurn
from reccli.requests.parsed_request import FARTHEST, RequestReader
from reccli.secrets.scrubber import Scrubber
from reccli.serve.entries import Entry, ServedFile
from reccli.wire import merging

_MOST_TIES = 40  # of equally near prompts, whose other fields are compared


def explain_empty_scope(name: str, files: Sequence[ServedFile]) -> str:
    """Return the reason why no recorded request goes by a name."""
    if not files:
        return f"no file or test is named {name}"
    if files[0].obstacles:
        return f"{files[0].path} cannot be served, since {files[0].obstacles[0]}"
    return f"{files[0].path} holds no request"


def explain_other_route(route: str, others: Sequence[Entry]) -> str:
    def describe(route: str | None) -> str:
        return "without /to/NAME" if route == "/" else f"under {route}"

    return f"it came {describe(route)}, but {others[0].file} was recorded {describe(others[0].route)}"


def find_nearest(
    sent: SentRequest, among: Sequence[Entry], reader: RequestReader, played: Collection[Entry]
) -> Entry | None:
    """Return the entry that a request was most likely meant for. This ranks as `why` does, but by sketches."""
    live = reader.read(sent)
    ranks = {}
    for number, words in live.find_close_sketches([entry.masked.sketch for entry in among], FARTHEST):
        entry = among[number]
        if not entry.masked.address.has_operation_of(live.address):
            words += FARTHEST / 2
        if words <= FARTHEST:
            ranks[entry] = (entry.masked.model != live.model, words)
    least = min(ranks.values(), default=None)
    ties: dict[bytes, Entry] = {}
    for entry in sorted((entry for entry, rank in ranks.items() if rank == least), key=played.__contains__):
        ties.setdefault(entry.masked.key, entry)

    def rank_closely(entry: Entry) -> tuple[bool, int]:
        stored = reader.read(entry.read_request())
        return stored.messages != live.messages, stored.parameters_apart(live)

    return min(list(ties.values())[:_MOST_TIES], key=rank_closely, default=None)


def restate(sent: SentRequest, nearest: Entry, turn: RecordedTurn) -> SentRequest:
    """Return a request as a file's recorder would have stored it, so that only true changes set the two apart."""
    stored, as_sent, url = turn.exchange.request, turn.recording.request_as_sent(turn.exchange), sent.url or ""
    try:
        body = merging.merged(as_sent.body, sent.body, stored.body)
    except merging.Conflict:
        body = sent.body
    if nearest.address.agrees_with(addresses.read_address(url), has_body=sent.body is not None):
        url = stored.url or url
    else:
        url = addresses.origin_of(nearest.url) + addresses.without_origin(url)
    return replace(sent, method=stored.method if sent.method == nearest.method else sent.method, url=url, body=body)


def explain_request(sent: SentRequest, turns: Sequence[RecordedTurn], scrubber: Scrubber) -> Explanation:
    if found := explain.explain_against(sent, turns, scrubber):
        return found
    return Explanation(sent, RequestReader().read(sent), "it differs from its recording in a way that is not shown")
