"""Explains a request that `serve` has no answer to, in the way that `why` does."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from rapidfuzz import process
from rapidfuzz.distance import Indel

from reccli.model import Request
from reccli.model.sent import SentRequest
from reccli.ops.diff import differences
from reccli.ops.requests import addresses, scrub, why
from reccli.ops.requests.explanation import Explanation
from reccli.ops.requests.parsed_request import FARTHEST, RequestReader
from reccli.ops.requests.why import MasksFor
from reccli.ops.secrets.search import Policy, Search
from reccli.ops.serve import entries
from reccli.ops.serve.entries import Entry, ServedFile
from reccli.recording.reading import Recording
from reccli.wire import merging
from reccli.wire.patches import identical

_MOST_TIES = 40  # of equally near prompts, whose other fields are compared


def as_redacted(request: Request, policy: Policy) -> Request | None:
    """Return a request as a recording without credentials would hold it, or None if it has none to take out."""
    fields = {"url": request.url, "headers": dict(request.headers), "body": request.body}
    clean = scrub.without_secrets(Search(policy, [{"request": fields}]), fields)
    if identical([clean["url"], clean["body"]], [request.url, request.body]):
        return None
    return replace(request, url=clean["url"], body=clean["body"])


def explain_empty_scope(name: str, files: Sequence[ServedFile]) -> str | None:
    """Return the reason why no request can be answered under a name, or None if some can."""
    if not files:
        return f"no file or test is named {name}"
    if files[0].obstacles and not any(file.entries for file in files):
        return f"{files[0].path} cannot be served, since {files[0].obstacles[0]}"
    return None


def load_libraries() -> None:
    """Compare two values, since the first comparison imports a slow library."""
    list(differences.compare_values((), {"a": [1]}, {"b": [2]}, 0))


def find_nearest(
    sent: SentRequest, among: Sequence[Entry], reader: RequestReader, played: Collection[Entry]
) -> Entry | None:
    """Return the entry that a request was most likely meant for. This ranks as `why` does, but by sketches."""
    live, address = reader.read(sent), addresses.read_address(sent.url or "")
    sketch, sketches = entries.make_sketch(live), [entry.masked.sketch for entry in among]
    ranks = {}
    for _, words, number in process.extract_iter(
        sketch, sketches, scorer=Indel.normalized_distance, score_cutoff=FARTHEST
    ):
        entry = among[number]
        if not entry.address.agrees_with(address, has_body=sent.body is not None):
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


def restate(sent: SentRequest, nearest: Entry, recording: Recording) -> SentRequest:
    """Return a request as a file's recorder would have stored it, so that only true changes set the two apart."""
    exchange = nearest.find_in(recording)[0].exchange
    stored, as_sent, url = exchange.request, recording.request_as_sent(exchange), sent.url or ""
    try:
        body = merging.merged(as_sent.body, sent.body, stored.body)
    except merging.Conflict:
        body = sent.body
    if nearest.address.agrees_with(addresses.read_address(url), has_body=sent.body is not None):
        url = stored.url or url
    else:
        url = addresses.origin_of(nearest.url) + addresses.without_origin(url)
    return replace(sent, method=stored.method if sent.method == nearest.method else sent.method, url=url, body=body)


def explain(sent: SentRequest, recording: Recording | None, masks_for: MasksFor) -> Explanation:
    found = why.explain_among(sent, [recording] if recording else [], masks_for)
    if found:
        return found[0]
    return Explanation(sent, RequestReader().read(sent), "its recording has changed since the server started")
