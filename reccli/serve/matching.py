"""Finds the exchanges that hold a live request, although it has values that no recording could hold."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from reccli.model import Request
from reccli.requests import addresses
from reccli.requests.bindings import Substitutions
from reccli.secrets.scrubber import Scrubber
from reccli.serve.catalog import Catalog, Scope
from reccli.serve.entries import Entry
from reccli.serve.own_address import AddressSwap
from reccli.serve.routing import DEFAULT_NAME, Routed
from reccli.serve.sessions import Session
from reccli.wire.patches import identical


class Match(NamedTuple):
    entries: Sequence[Entry]
    request: Request  # with the upstream's address, if it came with the server's
    secret: bytes = b""  # a hash that tells apart the requests which one `REDACTED` matches
    is_for_all: bool = False  # it would be the same in any session


def find_match(catalog: Catalog, routed: Routed, session: Session, scrubber: Scrubber) -> Match | None:
    scope = catalog.find_scope(routed.name)
    for request in _list_forms(catalog, scope, routed):
        if match := _find(catalog, scope, routed.route, request, scrubber):
            return _prefer_the_default_cassette(catalog, match) if routed.name is None else match
        # A live value that was written into a reply may come back in a place that no mask covers.
        for owner, bound in session.bindings.items():
            if not any(live in str(request.body) or live in (request.url or "") for live in bound.values()):
                continue
            back = Substitutions({live: recorded for recorded, live in bound.items()})
            as_recorded = replace(request, url=back.apply(request.url), body=back.apply(request.body))
            match = _find(catalog, scope, routed.route, as_recorded, scrubber) if back else None
            if match and (its_own := [entry for entry in match.entries if entry.owner == owner]):
                return Match(its_own, request, match.secret)
    return None


def _prefer_the_default_cassette(catalog: Catalog, match: Match) -> Match:
    """A request without a name is recorded there, so other tests' replies to it do not count."""
    if len(match.entries) == 1:
        return match
    default = catalog.find_scope(DEFAULT_NAME)
    return match._replace(entries=[entry for entry in match.entries if entry.file in default] or match.entries)


def _list_forms(catalog: Catalog, scope: Scope, routed: Routed) -> Iterator[Request]:
    """Yield a request as it would be with each recorded upstream's address in place of the server's, and as it is."""
    if routed.origin.encode() in routed.http.body:
        address = addresses.read_address(routed.http.url)
        urls = [entry.url for entry in catalog.list_entries(scope) if entry.address.has_operation_of(address)]
        for url in dict.fromkeys(urls):
            yield Routed(AddressSwap(routed, url).in_request(routed.http)).request
    yield routed.request


def _find(catalog: Catalog, scope: Scope, route: str, request: Request, scrubber: Scrubber) -> Match | None:
    exact = catalog.find_exact(request, scope, route)
    if exact and not any(entry.hidden for entry in exact):
        return Match(exact, request, is_for_all=True)
    if found := catalog.find_by_meaning(request, scope, route) or exact:
        return Match(found, request, is_for_all=not any(entry.hidden for entry in found))
    forms = [blanks.fill(request, masks) for blanks, masks in dict.fromkeys(catalog.list_blanks(scope))]
    for form in filter(None, [*forms, _as_redacted(request, scrubber)]):
        found += catalog.find_by_meaning(form, scope, route)
    if not found:
        return None
    masked = catalog.files[found[0].file].reader.read(request)
    secret = hashlib.sha256(masked.digest() + ascii(masked.address.steps).encode()).digest()
    return Match(sorted(set(found), key=lambda entry: entry.place), request, secret)


def _as_redacted(request: Request, scrubber: Scrubber) -> Request | None:
    """Return a request as a recording without credentials would hold it, or None if it has none to take out."""
    clean = scrubber.clean_request(request, is_wary=False)
    is_lost = clean.body is None and request.body is not None
    return None if is_lost or identical([clean.url, clean.body], [request.url, request.body]) else clean
