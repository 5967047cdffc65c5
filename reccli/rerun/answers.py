"""Turns a response into a result of `rerun`, if it is one."""

import re
from dataclasses import dataclass

from reccli.containers import new_cassettes
from reccli.dialects import following
from reccli.live.responses import FatalError, WrongServerError, check_response, quote_error, store_and_read
from reccli.model import Exchange
from reccli.model.http import HttpResponse
from reccli.recording.exchanges import LocatedExchange
from reccli.rerun.calls import Question
from reccli.secrets import keys
from reccli.secrets.shapes import PLACEHOLDER


class NotFollowedError(WrongServerError):
    """The server did not follow the recorded reply."""


@dataclass(frozen=True)
class Answer:
    item: bytes  # of a cassette
    seconds: float
    is_error: bool
    has_logprobs: bool


def make_answer(item: bytes, seconds: float, exchange: Exchange) -> Answer:
    return Answer(item, seconds, bool(exchange.error), exchange.has_logprobs)


def judge(question: Question, response: HttpResponse, seconds: float, key: str) -> Answer:
    """Return a response as it will be stored, having read that back. Raise `NoResultError` if it is no result."""
    if key and keys.is_like_a_word(key) and response.status >= 300:  # an error is no model's text, so it can go there
        whole_word = rb"(?<!\w)%b(?!\w)" % re.escape(key.encode())
        response = response._replace(body=re.sub(whole_word, PLACEHOLDER.encode(), response.body))
    scrubber = question.scrubber.with_keys([key])
    cassette = store_and_read("", question.request, response, scrubber)
    (item,), (located,) = new_cassettes.split(cassette.data), cassette.located
    if located.exchange.has_wrong_key:
        cause = f"the server refused the key ({quote_error(response, located.exchange)})"
        raise FatalError(cause, "Name the right one's variable with --key-env.")
    check_response(response, located)
    if question.to_follow and not located.exchange.error:
        _check_is_followed(question, located)
    return make_answer(item, round(seconds, 3), located.exchange)


def _check_is_followed(question: Question, located: LocatedExchange) -> None:
    if not following.is_followed(question.to_follow, following.read_token_ids(located.stored.response.events)):
        hint = "--follow needs llama-server, and a model with the same vocabulary."
        raise NotFollowedError("the server did not follow the recorded tokens", hint)
