"""Decides whether a response is stored, or only shows trouble with the server, the key or the network."""

from reccli.errors import ReccliError
from reccli.model import Exchange
from reccli.model.http import HttpRequest, HttpResponse
from reccli.recording.exchanges import LocatedExchange
from reccli.recording.reading import Recording
from reccli.secrets.scrubber import CredentialSurvivesError, Scrubber

ABOUT_THE_REQUEST = (400, 404, 413, 422)
_REFUSALS = (401, 402, 403)
_PASSING = (408, 429)
_KEPT = {"content-type"}  # of a response's headers
_LONGEST_MESSAGE = 200


class NoResultError(ReccliError):
    """A request got no result, so the next run sends it again."""


class RetryableError(NoResultError):
    """The trouble is likely to pass, so the request is worth trying again now."""


class WrongServerError(NoResultError):
    """The trouble points to a wrong server or key, unless other requests have had results."""


class FatalError(NoResultError):
    """Every other request would meet the same trouble, so the run stops."""


def store_and_read(path: str, request: HttpRequest, response: HttpResponse, scrubber: Scrubber) -> Recording:
    """Return an exchange as a cassette without its secrets."""
    response = response._replace(headers={name: response.headers[name] for name in response.headers.keys() & _KEPT})
    try:
        return scrubber.make_cassette(path, request, response)
    except CredentialSurvivesError as error:
        raise NoResultError(error.cause) from None
    except ReccliError as error:
        raise NoResultError(f"the reply cannot be read: {error.cause}") from None


def check_response(response: HttpResponse, located: LocatedExchange) -> None:
    """Raise `NoResultError` if a response shows trouble that says nothing about the request, or is not whole."""
    if response.status not in ABOUT_THE_REQUEST or located.exchange.has_wrong_key:
        _check_status(response, located.exchange)
        _check_is_whole(located)


def quote_error(response: HttpResponse, exchange: Exchange) -> str:
    return " ".join(str(exchange.error or response.status).split())[:_LONGEST_MESSAGE]


def _check_status(response: HttpResponse, exchange: Exchange) -> None:
    status, said = response.status, quote_error(response, exchange)
    if status in _REFUSALS:
        raise WrongServerError(f"the server refused the key ({said})")
    if status in _PASSING or status >= 500:
        raise RetryableError(said)
    if status >= 400:
        raise NoResultError(said)
    if status >= 300:
        host = response.headers.get("location", "").partition("//")[2].partition("/")[0].rpartition("@")[2]
        cause = f"the server redirects to {host or 'another path'} ({status}), which was not followed"
        raise WrongServerError(cause, "If you trust that address, give it as --url.")


def _check_is_whole(located: LocatedExchange) -> None:
    exchange = located.exchange
    if exchange.error and exchange.error.status in ABOUT_THE_REQUEST:
        return
    if exchange.error:
        raise RetryableError(f"the reply ends in an error: {str(exchange.error)[:_LONGEST_MESSAGE]}")
    cuts = [problem for problem in exchange.problems if problem.code == "cut-short"]
    if damage := [*cuts, *located.stored.response.problems]:
        raise RetryableError(damage[0].message)
