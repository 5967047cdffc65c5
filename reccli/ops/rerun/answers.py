"""Decides whether a response is stored as a result, or only shows trouble with the server, the key or the network."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import quote

from reccli.containers import new_cassettes
from reccli.dialects import following
from reccli.errors import ReccliError
from reccli.model import Exchange
from reccli.model.http import HttpResponse
from reccli.ops.rerun.calls import Question
from reccli.ops.secrets.shapes import PLACEHOLDER
from reccli.recording import reading
from reccli.recording.exchanges import LocatedExchange

_RESULTS = (400, 404, 413, 422)
_REFUSALS = (402, 403)
_PASSING = (408, 429)
_LIKE_A_WORD = re.compile(r".{,5}|\D{,11}")  # such a key is a dummy, and a model may well say it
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
    kept = _make_storable(response, key)
    item = new_cassettes.dump_exchange(question.request, kept)
    try:
        (located,) = reading.read("", new_cassettes.join([item])).located
    except ReccliError as error:
        raise NoResult(f"the reply cannot be read: {error.cause}") from None
    if response.status not in _RESULTS:
        _check_status(response, located.exchange)
        _check_reply(question, located)
    return make_answer(item, round(seconds, 3), located.exchange)


def _make_storable(response: HttpResponse, key: str) -> HttpResponse:
    """Keep a response's status, type and body, without the key if the server repeats it."""
    body = response.body
    if response.status >= 300 or not _LIKE_A_WORD.fullmatch(key):
        for spelling in _spell(key):
            body = body.replace(spelling.encode(), PLACEHOLDER.encode())
    headers = {name: without_key(value, key) for name, value in response.headers.items() if name == "content-type"}
    return HttpResponse(response.status, without_key(response.reason, key), headers, body)


def without_key(text: str, key: str) -> str:
    if _LIKE_A_WORD.fullmatch(key):
        return text
    for spelling in _spell(key):
        text = text.replace(spelling, PLACEHOLDER)
    return text


def _spell(key: str) -> Iterable[str]:
    in_json = json.dumps(key)[1:-1]
    return filter(None, (key, in_json, in_json.replace("/", "\\/"), quote(key, safe="")))


def _check_status(response: HttpResponse, exchange: Exchange) -> None:
    status = response.status
    said = " ".join(str(exchange.error or status).split())[:_LONGEST_MESSAGE]
    if status == 401:
        raise Fatal(f"the server refused the key ({said})", "Name the right one's variable with --key-env.")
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


def _check_reply(question: Question, located: LocatedExchange) -> None:
    exchange = located.exchange
    if exchange.error and exchange.error.status in _RESULTS:
        return
    if exchange.error:
        raise Passing(f"the reply ends in an error: {str(exchange.error)[:_LONGEST_MESSAGE]}")
    cuts = [problem for problem in exchange.problems if problem.code == "cut-short"]
    if damage := [*cuts, *located.stored.response.problems]:
        raise Passing(damage[0].message)
    if not exchange.is_model_call:
        raise Passing("the response is no reply of a model")
    if question.to_follow and following.read_token_ids(located.stored.response.events) != question.to_follow:
        hint = "--follow needs llama-server, and a model with the same vocabulary."
        raise Disobeyed("the server did not follow the recorded tokens", hint)
