"""Makes an item of a cassette from a forwarded request and what came back."""

from reccli.dialects import endpoints
from reccli.live import responses
from reccli.model.http import HttpRequest, HttpResponse
from reccli.recording.reading import Recording
from reccli.secrets import names
from reccli.secrets.scrubber import Scrubber
from reccli.serve import playback
from reccli.serve.routing import ROUTE_HEADER
from reccli.wire import body, jsonpath, packing
from reccli.wire.patches import lookup, strings


def make_cassette(path: str, route: str, request: HttpRequest, response: HttpResponse, scrubber: Scrubber) -> Recording:
    """Return a cassette that holds one exchange, and no credential. Raise `NoResultError` if it is not to be stored."""
    address, _, query = request.url.partition("?")
    query = "&".join(pair for pair in query.split("&") if not names.is_private(pair.partition("=")[0]))
    headers = {name: request.headers[name] for name in ("content-type", "content-encoding") if name in request.headers}
    headers |= endpoints.select_features(request.headers)
    headers[ROUTE_HEADER] = route
    kept = request._replace(url=f"{address}?{query}" if query else address, headers=headers)
    cassette = responses.store_and_read(path, kept, response, scrubber, _select_stored_headers(response))
    responses.check_response(response, cassette.located[0])
    return cassette


def _select_stored_headers(response: HttpResponse) -> dict[str, str]:
    """A program may read any header that it gets, so all are stored but those that name the account."""
    return {
        name: value for name, value in playback.select_headers(response.headers).items() if not names.is_private(name)
    }


def name_redacted_places(live: HttpResponse, cassette: Recording) -> str:
    """Return where the stored response differs from the live one, or nothing."""
    stored, places = cassette.stored.exchanges[0], []
    if stored.response.packed != live.body:
        value = {"body": body.read(live.body, packing.UnpackBudget()).frames.value}
        changed = [at for at, text in strings({"body": stored.response.value}) if text != lookup(value, *at)]
        places += changed or [("body",)]
    headers = playback.select_headers(cassette.exchanges[0].headers)
    places += [("headers", name) for name, value in _select_stored_headers(live).items() if headers.get(name) != value]
    return jsonpath.name_places([("response", *place) for place in places]) if places else ""
