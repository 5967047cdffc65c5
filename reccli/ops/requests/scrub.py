"""Takes the credentials out of a request that may leave the machine, in a trace or in a command to copy."""

from collections.abc import Mapping
from dataclasses import replace

from reccli.errors import ReccliError
from reccli.model import Exchange, Json
from reccli.model.sent import SentRequest
from reccli.ops.secrets.search import Kind, Policy, Search, fields
from reccli.ops.secrets.shapes import PLACEHOLDER
from reccli.recording.reading import Recording
from reccli.wire import json_text
from reccli.wire.patches import Put, apply, gather, identical
from reccli.wire.splices import splice


def scrub_request(sent: SentRequest, policy: Policy, environment: Mapping[str, str]) -> SentRequest:
    """Return a traced request without its credentials.

    Its headers and the environment show which values are credentials, wherever else those turn up.
    """
    request = {"url": sent.url, "body": sent.body}
    search = Search(policy, [{"request": request | {"headers": sent.headers}}, dict(environment)], is_wary=True)
    clean = without_secrets(search, request)
    if search.find_certain(json_text.readable(clean["body"]), with_patterns=True):  # in a key, say
        clean["body"] = None
    is_whole = sent.is_whole and identical(clean, request)
    text = sent.text if is_whole else None
    return replace(sent, url=clean["url"], body=clean["body"], headers={}, is_whole=is_whole, text=text)


def without_secrets(search: Search, request: dict[str, Json]) -> dict[str, Json]:
    edits = []
    for location, name, parent, text in fields(request):
        if spans := [
            span for span in search.find(text, name, parent, in_request=True) if span.kind is not Kind.ADDRESS
        ]:
            edits.append((location, Put(splice(text, [(span.start, span.end, PLACEHOLDER) for span in spans]))))
    return dict(apply(request, gather(edits)))


def make_resendable(policy: Policy, recording: Recording, exchange: Exchange) -> dict[str, Json]:
    """Return a recorded request with a placeholder wherever it had a credential."""
    request = recording.request_as_sent(exchange)
    if not request.url or not request.url.startswith(("http://", "https://")):
        raise ReccliError("it has no URL to send the request to", "--request prints the body.", file=exchange.file)
    if isinstance(request.body, str) and not request.body.isprintable():
        raise ReccliError("its body is an upload, which a command cannot spell", file=exchange.file)
    fields_ = {"method": request.method, "url": request.url, "headers": dict(request.headers), "body": request.body}
    return without_secrets(Search(policy, [fields_], is_wary=True), fields_)
