"""Finds where later requests quote a reply, and which quotes an edit has left.

A client may send a tool call back under the provider's id, under none, or under one that it made up. An id that no
recorded reply gave out says nothing, so such a call is known by its place, its name and its arguments.
"""

from collections.abc import Collection, Iterator
from itertools import chain

from reccli.model import Choice, Json, Location, Message, ToolCall
from reccli.recording import turns
from reccli.recording.turns import Conversation, History, Turn
from reccli.wire import json_text
from reccli.wire.patches import strings

_DISTINCTIVE = 12  # a text this long is not in another request by chance


def may_hold(request: Json, reply: Choice) -> bool:
    """Tell whether any string of a request has a reply's text, or the arguments of one of its calls."""
    wanted = [reply.text.strip(), *chain.from_iterable(map(_spell_arguments, reply.tool_calls))]
    return any(_holds_any(text, wanted) for _, text in strings(request))


def _holds_any(text: str, wanted: Collection[str]) -> bool:
    return any(len(each) >= _DISTINCTIVE and each in text for each in wanted)


def _spell_arguments(call: ToolCall) -> list[str]:
    """Return a call's arguments as a client would put them into a message."""
    spaced = json_text.readable(call.arguments)
    return [spaced, json_text.dump(call.arguments).decode(), str(call.arguments)]


def _has_same_content(quoted: ToolCall, made: ToolCall) -> bool:
    return (quoted.name, quoted.arguments) == (made.name, made.arguments)


class Quotes:
    def __init__(self, turn: Turn, reply: Choice, conversation: Conversation) -> None:
        self._turn = turn
        self._reply = reply
        self._issued: set[str | None] = set()
        for each in turns.list_turns(conversation):
            for choice in each.exchange.choices:
                self._issued.update(call.id for call in choice.tool_calls if call.id)

    def find_answer(self, later: Turn) -> list[Message]:
        """Return the messages in which a later request has the model answer the edited turn's request."""
        if found := later.find_answer(self._turn):
            return found
        if not later.may_follow(self._turn) or any(call.id in self._issued for call in _calls_in(self._turn)):
            return []
        # Some clients make up new ids for each request.
        now, before = (History.from_exchange(turn.exchange, with_ids=False) for turn in (later, self._turn))
        return [later.exchange.prompt.messages[position] for position in now.find_answer(before)]

    def find_calls(self, later: Turn) -> Iterator[tuple[int, ToolCall]]:
        """Yield the number of each of the reply's calls that a later request repeats, with the call as it is there."""
        made = self._reply.tool_calls
        unmatched = list(range(len(made)))
        by_content = []
        for message in self.find_answer(later):
            for quoted in message.tool_calls:
                numbers = [number for number in unmatched if quoted.id and made[number].id == quoted.id]
                if numbers:
                    unmatched.remove(numbers[0])
                    yield numbers[0], quoted
                elif quoted.id not in self._issued:
                    by_content.append(quoted)
        if by_content and self._is_asked_again_before(later):
            return
        for quoted in by_content:
            numbers = [number for number in unmatched if _has_same_content(quoted, made[number])]
            if numbers:
                unmatched.remove(numbers[0])
                yield numbers[0], quoted

    def _is_asked_again_before(self, later: Turn) -> bool:
        """Tell whether the same request got the same calls again, so that a later turn may quote those instead."""
        if later.recording is not self._turn.recording or not later.recording.container.keeps_order:
            return False
        for located in later.recording.located[self._turn.exchange.number + 1 : later.exchange.number]:
            between = History.from_exchange(located.exchange)
            if between.said == self._turn.history.said and later.history.quotes(between, every_call=False):
                return True
        return False

    def describe_left(self, later: Turn, new: Choice, edited: Collection[Location]) -> str | None:
        """Say what a later request still has of the old reply, outside the `edited` locations. None if nothing."""
        if later.located is self._turn.located or not later.may_follow(self._turn):
            return None
        pairs = zip(self._reply.tool_calls, new.tool_calls, strict=True)
        changed = [old for old, now in pairs if old != now]
        if any(self._has_old_call(later, call) for call in changed):
            return "still has the old tool call, or one like it; `reccli set` can change it"
        texts = self._list_other_strings(later, edited)
        said = self._reply.text.strip()
        if said and said != new.text.strip():
            answer = [part for message in self.find_answer(later) for part in turns.own_text(message)]
            is_in_the_answer = any(said in part.text and part.location not in edited for part in answer)
            if is_in_the_answer or any(_holds_any(text, [said]) for text in texts):
                return "has the old reply inside another message; `reccli replace` can change it"
        for call in changed:
            is_kept = any(call.arguments == other.arguments for other in new.tool_calls)
            if not is_kept and any(_holds_any(text, _spell_arguments(call)) for text in texts):
                return "has the old arguments inside another message; `reccli replace` can change them"
        return None

    def _has_old_call(self, later: Turn, old: ToolCall) -> bool:
        """Tell whether a request has a call that may be the old one, and that was not changed with it."""
        matched = [quoted.location for _, quoted in self.find_calls(later)]
        in_the_answer = [call.location for message in self.find_answer(later) for call in message.tool_calls]
        earlier = _calls_in(self._turn)
        for quoted in _calls_in(later):
            if quoted.location in matched or (quoted.id in self._issued and quoted.id != old.id):
                continue
            if quoted.location in in_the_answer:  # a client may add defaults to the arguments
                is_alike = quoted.name == old.name
            else:
                is_older = any(turns.is_same_call(quoted, call) for call in earlier)
                is_alike = turns.is_same_call(quoted, old) and not is_older
            if is_alike:
                return True
        return False

    def _list_other_strings(self, later: Turn, edited: Collection[Location]) -> list[str]:
        """Return a request's strings, without edited ones, calls' arguments, and those that the edited turn sent."""
        stored = later.located.stored
        known = {text for _, text in strings(self._turn.located.stored.request)}
        passed_over = {*edited, *(call.location for call in _calls_in(later))}
        found = []
        for location, text in strings(stored.request):
            if text not in known and (*stored.request_at, *location) not in passed_over:
                found.append(text)
        return found


def _calls_in(turn: Turn) -> list[ToolCall]:
    return [call for message in turn.exchange.prompt.messages for call in message.tool_calls]
