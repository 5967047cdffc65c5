"""The one rule for which responses `serve` and `rerun` store.

A response is stored only if it is whole, and is a model's reply (sound or not), a success of a request that is no model
call, or a refusal of this very request. All else shows trouble with the account, a gateway or the network.
"""

import re
from collections.abc import Collection

from reccli.dialects import endpoints
from reccli.dialects.common import failures
from reccli.errors import ReccliError
from reccli.live import client
from reccli.model import Exchange
from reccli.model.http import HttpRequest, HttpResponse
from reccli.model.reply import BlockedPrompt
from reccli.recording.exchanges import LocatedExchange
from reccli.recording.reading import Recording
from reccli.secrets.scrubber import CredentialSurvivesError, Scrubber
from reccli.wire import sse
from reccli.wire.body import STARTS_AS_JSON
from reccli.wire.patches import children

ABOUT_THE_REQUEST = (400, 404, 413, 422)
_ABOUT_THE_KEY = (401, 402, 403)
_PASSING = (408, 429)
_ABOUT_CONTENT = ("json", "body", "field", "parameter", "prompt", "context", "tokens", "schema")
_LONGEST_MESSAGE = 200
_WEB_PAGE = re.compile(rb"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|body)\b", re.IGNORECASE)
_LASTING_QUOTA = re.compile(rb'"insufficient_quota"|"quotaId"\s*:\s*"\w*PerDay')  # even if a short wait is named
_BY_THE_MINUTE = re.compile(rb"per.?minute", re.IGNORECASE)


class NoResultError(ReccliError):
    """A request got no result, so the next run sends it again."""


class RetryableError(NoResultError):
    """The trouble is likely to pass, so the request is worth trying again now."""


class WrongServerError(NoResultError):
    """The trouble points to a wrong server or key, unless other requests have had results."""


class FatalError(NoResultError):
    """Every other request would meet the same trouble, so the run stops."""


def store_and_read(
    path: str,
    request: HttpRequest,
    response: HttpResponse,
    scrubber: Scrubber,
    kept: Collection[str] = ("content-type",),
) -> Recording:
    """Return an exchange as a cassette without its secrets, and with only the `kept` headers of the response."""
    response = response._replace(headers={name: response.headers[name] for name in kept if name in response.headers})
    try:
        return scrubber.make_cassette(path, request, response)
    except CredentialSurvivesError as error:
        raise NoResultError(error.cause) from None
    except ReccliError as error:
        raise NoResultError(f"the reply cannot be read: {error.cause}") from None


def check_response(response: HttpResponse, located: LocatedExchange) -> None:
    """Raise `NoResultError` unless a response is one to store."""
    exchange = located.exchange
    if response.status >= 300:
        _check_is_refusal(response, exchange)
        return
    if _is_web_page(response):
        raise RetryableError("the response is a web page, such as a proxy's sign-in page")
    if _is_for_a_model(exchange):
        _check_is_reply(response, exchange)
    elif failures.is_only_an_error(located.stored.response.value):
        _check_is_refusal(response, exchange)  # any other error is a part of the answer, as in a job that failed
    elif "event-stream" in response.headers.get("content-type", "") and b"data:" not in response.body:
        raise RetryableError("the stream is empty")
    if not exchange.error:
        _check_is_whole(located)


def quote_error(response: HttpResponse, exchange: Exchange) -> str:
    return " ".join(str(exchange.error or response.status).split())[:_LONGEST_MESSAGE]


def _is_for_a_model(exchange: Exchange) -> bool:
    request = exchange.request
    if request.method != "POST":
        return False
    return exchange.is_model_call or endpoints.asks_a_model(request.url or "", request.body)


def _is_web_page(response: HttpResponse) -> bool:
    """Tell whether a response is a page for a browser. A file that a program downloads may be HTML too."""
    kind = response.headers.get("content-type", "")
    if "content-disposition" in response.headers or "octet-stream" in kind:
        return False
    return bool(_WEB_PAGE.match(response.body)) or ("html" in kind and response.body.lstrip().startswith(b"<"))


def _check_is_reply(response: HttpResponse, exchange: Exchange) -> None:
    if exchange.error:
        if not isinstance(exchange.error, BlockedPrompt):
            _check_is_refusal(response, exchange)
    elif not exchange.is_model_call and not _is_of_an_unknown_api(response, exchange):
        raise RetryableError("the response is no reply of a model")


def _is_of_an_unknown_api(response: HttpResponse, exchange: Exchange) -> bool:
    """Tell whether a response may be a reply that no dialect reads. It must at least hold JSON."""
    request = exchange.request
    return endpoints.find_endpoint(request.url or "", request.body) is None and b'{"' in b"".join(response.body.split())


def _check_is_refusal(response: HttpResponse, exchange: Exchange) -> None:
    """Raise `NoResultError` unless the API itself refuses this very request. It may say so within a 200."""
    said, is_in_body = quote_error(response, exchange), response.status < 300
    status = exchange.error.status if is_in_body and exchange.error else response.status
    if 300 <= response.status < 400:
        host = response.headers.get("location", "").partition("//")[2].partition("/")[0].rpartition("@")[2]
        cause = f"the server redirects to {host or 'another path'} ({status}), which was not followed"
        raise WrongServerError(cause, "If you trust that address, give it as --url.")
    if _is_out_of_quota(response, exchange):
        raise FatalError(f"the account cannot be used ({said})", "Run the command again when it can.")
    if status in _ABOUT_THE_KEY or exchange.has_wrong_key:
        raise WrongServerError(f"the server refused the key ({said})")
    if is_in_body and status not in ABOUT_THE_REQUEST:
        raise RetryableError(f"the reply ends in an error: {said}")
    if status in _PASSING or response.status >= 500 or exchange.has_passing_trouble or exchange.has_account_trouble:
        raise RetryableError(said)
    if status not in ABOUT_THE_REQUEST:
        raise NoResultError(said)
    if not _is_from_the_api(response, exchange):
        raise NoResultError(f"the answer is a gateway's, and not the API's ({said})")


def _is_from_the_api(response: HttpResponse, exchange: Exchange) -> bool:
    """Tell whether an error is in an API's own form, or else is plain text that speaks of the request's content."""
    if _is_web_page(response):
        return False
    if response.status < 300 or STARTS_AS_JSON.match(response.body) or sse.matches(response.body):
        return True
    words = set(re.findall(r"\w+", response.body.decode("utf-8", "replace").lower()))
    fields = {str(key).lower() for key, _ in children(exchange.request.body)}
    return not words.isdisjoint({*fields, *_ABOUT_CONTENT})


def _is_out_of_quota(response: HttpResponse, exchange: Exchange) -> bool:
    """Tell whether the account is at its end. A limit by the minute has the same words, and names a wait or a rate."""
    if _LASTING_QUOTA.search(response.body):
        return True
    names_a_time = client.read_retry_after(response) or _BY_THE_MINUTE.search(response.body)
    return exchange.has_account_trouble and not (names_a_time or exchange.has_passing_trouble)


def _check_is_whole(located: LocatedExchange) -> None:
    cuts = [problem for problem in located.exchange.problems if problem.code == "cut-short"]
    if damage := [*cuts, *located.stored.response.problems]:
        raise RetryableError(damage[0].message)
