"""Decides whether a response is stored as a result, or only shows trouble with the server, the key or the network."""

import re
from dataclasses import dataclass

from reccli.containers import new_cassettes
from reccli.dialects import following
from reccli.errors import ReccliError
from reccli.model import Exchange
from reccli.model.http import HttpRequest, HttpResponse
from reccli.ops.rerun.calls import Question
from reccli.recording.exchanges import LocatedExchange
from reccli.recording.reading import Recording
from reccli.secrets import keys
from reccli.secrets.scrubber import CredentialSurvivesError, Scrubber
from reccli.secrets.shapes import PLACEHOLDER

_RESULTS = (400, 404, 413, 422)
_REFUSALS = (401, 402, 403)
_PASSING = (408, 429)
_KEPT = {"content-type"}  # of a response's headers
_LONGEST_MESSAGE = 200


class NoResult(ReccliError):
    """A request got no result, so the next run sends it again."""


class Passing(NoResult):
    """The trouble is likely to pass, so the request is worth trying again now."""


class Suspicious(NoResult):
    """The trouble points to a wrong server or key, unless other requests have had results."""


class Disobeyed(Suspicious):
    """The server did not follow the recorded reply."""


class Fatal(NoResult):
    """Every other request would meet the same trouble, so the run stops."""


@dataclass(frozen=True)
class Answer:
    item: bytes  # of a cassette
    seconds: float
    is_error: bool
    has_logprobs: bool


def make_answer(item: bytes, seconds: float, exchange: Exchange) -> Answer:
    return Answer(item, seconds, bool(exchange.error), any(choice.tokens for choice in exchange.choices))


def judge(question: Question, response: HttpResponse, seconds: float, key: str) -> Answer:
    """Return a response as it will be stored, having read that back. Raise `NoResult` if it is not to be stored."""
    if key and keys.is_like_a_word(key) and response.status >= 300:  # an error is no model's text, so it can go there
        whole_word = rb"(?<!\w)%b(?!\w)" % re.escape(key.encode())
        response = response._replace(body=re.sub(whole_word, PLACEHOLDER.encode(), response.body))
    scrubber = question.scrubber.with_keys([key])
    cassette = store_and_read("", question.request, response, scrubber)
    (item,), (located,) = new_cassettes.split(cassette.data), cassette.located
    if located.exchange.has_wrong_key:
        cause = f"the server refused the key ({_quote_error(response, located.exchange)})"
        raise Fatal(cause, "Name the right one's variable with --key-env.")
    check_response(response, located)
    if response.status not in _RESULTS:
        _check_reply(question, located)
    return make_answer(item, round(seconds, 3), located.exchange)


def store_and_read(path: str, request: HttpRequest, response: HttpResponse, scrubber: Scrubber) -> Recording:
    """Return an exchange as a cassette without its secrets."""
    response = response._replace(headers={name: response.headers[name] for name in response.headers.keys() & _KEPT})
    try:
        return scrubber.make_cassette(path, request, response)
    except CredentialSurvivesError as error:
        raise NoResult(error.cause) from None
    except ReccliError as error:
        raise NoResult(f"the reply cannot be read: {error.cause}") from None


def check_response(response: HttpResponse, located: LocatedExchange) -> None:
    """Raise `NoResult` if a response shows trouble that says nothing about the request, or is not whole."""
    if response.status not in _RESULTS or located.exchange.has_wrong_key:
        _check_status(response, located.exchange)
        _check_is_whole(located)


def _quote_error(response: HttpResponse, exchange: Exchange) -> str:
    return " ".join(str(exchange.error or response.status).split())[:_LONGEST_MESSAGE]


def _check_status(response: HttpResponse, exchange: Exchange) -> None:
    status, said = response.status, _quote_error(response, exchange)
    if status in _REFUSALS:
        raise Suspicious(f"the server refused the key ({said})")
    if status in _PASSING or status >= 500:
        raise Passing(said)
    if status >= 400:
        raise NoResult(said)
    if status >= 300:
        host = response.headers.get("location", "").partition("//")[2].partition("/")[0].rpartition("@")[2]
        cause = f"the server redirects to {host or 'another path'} ({status}), which was not followed"
        raise Suspicious(cause, "If you trust that address, give it as --url.")


def _check_is_whole(located: LocatedExchange) -> None:
    exchange = located.exchange
    if exchange.error and exchange.error.status in _RESULTS:
        return
    if exchange.error:
        raise Passing(f"the reply ends in an error: {str(exchange.error)[:_LONGEST_MESSAGE]}")
    cuts = [problem for problem in exchange.problems if problem.code == "cut-short"]
    if damage := [*cuts, *located.stored.response.problems]:
        raise Passing(damage[0].message)


def _check_reply(question: Question, located: LocatedExchange) -> None:
    if located.exchange.error:
        return
    if not located.exchange.is_model_call:
        raise Passing("the response is no reply of a model")
    if question.to_follow and following.read_token_ids(located.stored.response.events) != question.to_follow:
        hint = "--follow needs llama-server, and a model with the same vocabulary."
        raise Disobeyed("the server did not follow the recorded tokens", hint)
