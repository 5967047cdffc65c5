"""Decides whether a recorded reply could be the answer to a changed request.

A reply must meet the new request's demands, and must not owe its form to a demand that is gone. A fault that it had
under the old request too counts for nothing, since the server evidently allowed it.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reccli.meaning import exchange_meaning
from reccli.model import Exchange, Json
from reccli.model.demands import Demand
from reccli.model.demands import DemandKind as Kind
from reccli.recording.exchanges import LocatedExchange
from reccli.requests import addresses, breaches, schemas
from reccli.requests.changes import RequestChange
from reccli.requests.parsed_request import ParsedRequest
from reccli.wire import json_text
from reccli.wire.patches import strings, walk

_NEVER = {"model": "it asks another model", "url": "it goes to another URL", "method": "it has another method"}
_LIMITS = (Kind.MAX_TOKENS, Kind.MAX_TOKENS_WITH_REASONING)
_REASONING = (Kind.REASONING_SHOWN, Kind.REASONING_BUDGET)
_ENDED_AT_A_STOP_WORD = ("stop_sequence", "word")
_NOT_ABOUT_THE_REQUEST = (401, 403, 408, 429, 502, 503, 504, 529)


class Fit(NamedTuple):
    obstacle: str | None = None  # why the reply cannot be the answer
    doubts: Sequence[str] = ()  # what could not be checked
    changes_the_prompt: bool = False


class _Change(NamedTuple):
    """The demands of a request before and after it changed."""

    old: Sequence[Demand]
    new: Sequence[Demand]

    def gone(self, *kinds: Kind) -> list[Demand]:
        return [demand for demand in self.old if demand.kind in kinds and demand not in self.new]

    def list_parameters(self, *kinds: Kind) -> list[str]:
        """Return the parameters whose demands of some kinds were added, changed or removed."""
        old = {(demand.parameter, repr(demand.value)) for demand in self.old if demand.kind in kinds}
        new = {(demand.parameter, repr(demand.value)) for demand in self.new if demand.kind in kinds}
        return sorted({parameter for parameter, _ in old ^ new})


def judge(reply: LocatedExchange, stored: ParsedRequest, live: ParsedRequest, changes: Sequence[RequestChange]) -> Fit:
    change = _Change(reply.read_demands(stored.body, stored.prompt), reply.read_demands(live.body, live.prompt))
    changes_the_prompt = _changes_the_prompt(changes, change, live)
    if obstacle := _find_other_call(reply.exchange, changes):
        return Fit(obstacle, (), changes_the_prompt)
    if reply.exchange.error:
        return Fit(_why_error_may_be_gone(reply, changes), (), changes_the_prompt)

    known = {breach.fault for breach in breaches.find_breaches(change.old, reply)}
    added = [demand for demand in change.new if demand not in change.old]
    obstacles, doubts = list(_find_lost_causes(reply, change)), list(_find_doubts(reply.exchange, change))
    for breach in breaches.find_breaches(added, reply):
        if breach.is_certain and breach.fault not in known:
            obstacles.append(f"the reply does not fit `{breach.demand.parameter}`: {breach.fault}")
        elif not breach.is_certain:
            doubts.append(f"`{breach.demand.parameter}` was not checked against the reply: {breach.fault}")
    return Fit(next(iter(obstacles), None), doubts, changes_the_prompt)


def _find_other_call(exchange: Exchange, changes: Sequence[RequestChange]) -> str | None:
    for change in changes:
        if change.location == ("url",) and addresses.is_only_respelled(change.a, change.b):
            continue
        if change.location[0] in _NEVER:
            return _NEVER[str(change.location[0])]
    if exchange.kind == "tool-result" and changes:
        return "a tool's result belongs to its arguments"
    return None


def _changes_the_prompt(changes: Sequence[RequestChange], change: _Change, live: ParsedRequest) -> bool:
    """Tell whether the model would read something else.

    In a request with no messages, any unknown value that was there before may be the prompt.
    """
    if any(each.is_in_the_prompt for each in changes) or change.list_parameters(Kind.PROMPT):
        return True
    kept = {demand.parameter for demand in change.new}
    return not live.messages and any(demand.parameter in kept for demand in change.gone(Kind.UNKNOWN))


def _why_error_may_be_gone(reply: LocatedExchange, changes: Sequence[RequestChange]) -> str | None:
    """Return why the recorded error may no longer happen.

    Return None if the change only adds fields that the error does not mention.
    """
    error = reply.exchange.error
    assert error
    if error.status in _NOT_ABOUT_THE_REQUEST or reply.exchange.has_wrong_key or reply.exchange.has_account_trouble:
        return None
    words = set(re.findall(r"\w+", f"{error} {json_text.readable(reply.stored.response.value)}"))
    for change in changes:
        is_new_parameter = change.only == "b" and change.location[0] == "parameters" and len(change.location) == 2
        if change.location[0] != "body" and (not is_new_parameter or words & set(re.split(r"\W", change.field))):
            return "the reply is an error, which the changed request may no longer cause"
    return None


def _find_lost_causes(reply: LocatedExchange, change: _Change) -> Iterator[str]:
    """Yield each way in which the reply was shaped by a demand that is no longer the same."""
    exchange = reply.exchange
    if _token_limits(change.old) != _token_limits(change.new) and "length" in map(
        exchange_meaning.outcome, exchange.choices
    ):
        yield "the reply was cut off by the old limit"
    if _ended_at_a_word_that_is_gone(reply, change):
        yield "the reply ended at a stop word that is gone"
    if not any(demand.kind in _REASONING for demand in change.new) and breaches.shows_reasoning(exchange):
        for demand in change.gone(Kind.REASONING_SHOWN):
            yield f"the reply shows the reasoning that `{demand.parameter}` asked for"
    if not any(demand.kind is Kind.DIMENSIONS for demand in change.new):
        for demand in change.gone(Kind.DIMENSIONS):
            yield f"the reply has the size that `{demand.parameter}` asked for"
    for parameter in change.list_parameters(Kind.FIXED):
        yield f"`{parameter}` shapes the reply, and is not as it was"
    for key in sorted(_list_keys_in_reply(exchange) & (_list_properties(change.old) - _list_properties(change.new))):
        yield f"the reply uses `{key}`, which is no longer in the schema"


def _token_limits(demands: Sequence[Demand]) -> set[Json]:
    return {demand.value for demand in demands if demand.kind in _LIMITS}


def _ended_at_a_word_that_is_gone(reply: LocatedExchange, change: _Change) -> bool:
    gone = {demand.value for demand in change.gone(Kind.STOP)}
    if not gone or all(choice.finish_reason not in _ENDED_AT_A_STOP_WORD for choice in reply.exchange.choices):
        return False
    old_words = {demand.value for demand in change.old if demand.kind is Kind.STOP}
    named = old_words.intersection(text for _, text in strings(reply.stored.response.value))
    return bool(gone & (named or old_words))


def _list_properties(demands: Sequence[Demand]) -> set[str]:
    declared: list[Json] = []
    for demand in demands:
        if demand.kind is Kind.TOOLS:
            declared += [tool.schema for tool in demand.value]
        elif demand.kind is Kind.JSON:
            declared.append(demand.value)
    return schemas.list_properties(declared)


def _list_keys_in_reply(exchange: Exchange) -> set[str]:
    values = [call.arguments for call in breaches.list_calls(exchange)]
    values += map(json_text.parse_or_keep, breaches.list_answers(exchange))
    return {location[-1] for location, _ in walk(values) if location and isinstance(location[-1], str)}


def _find_doubts(exchange: Exchange, change: _Change) -> Iterator[str]:
    for parameter in change.list_parameters(Kind.UNKNOWN):
        yield f"`{parameter}` was not checked against the reply: reccli does not know this parameter"
    if any(str(choice.finish_reason).lower() == "stop" for choice in exchange.choices):
        for demand in change.gone(Kind.STOP):
            yield f"`{demand.parameter}` was not checked against the reply: it may have ended at a word that is gone"
