"""Makes an item of a cassette from a forwarded request and what came back."""

from reccli.dialects import endpoints
from reccli.live import responses
from reccli.model.http import HttpRequest, HttpResponse
from reccli.recording.reading import Recording
from reccli.secrets import names
from reccli.secrets.scrubber import Scrubber

DEFAULT_NAME = "recorded"  # of the cassette for requests that name none


def make_cassette(path: str, request: HttpRequest, response: HttpResponse, scrubber: Scrubber) -> Recording:
    """Return a cassette that holds one exchange, and no credential. Raise `NoResultError` if it is not to be stored."""
    address, _, query = request.url.partition("?")
    query = "&".join(pair for pair in query.split("&") if not names.is_private(pair.partition("=")[0]))
    headers = {name: request.headers[name] for name in ("content-type", "content-encoding") if name in request.headers}
    headers |= endpoints.select_features(request.headers)
    kept = request._replace(url=f"{address}?{query}" if query else address, headers=headers)
    cassette = responses.store_and_read(path, kept, response, scrubber)
    responses.check_response(response, cassette.located[0])
    return cassette
