"""`edit --name` and `--arguments`: change a tool call in a reply, streamed or not."""

from collections.abc import Iterator
from dataclasses import replace

from reccli.dialects.common.builders import CallBuilder, ChoiceBuilder
from reccli.errors import ReccliError, Refused, about
from reccli.model import Location
from reccli.recording import writing
from reccli.recording.exchanges import LocatedExchange
from reccli.recording.turns import Turn
from reccli.rewrite.later_requests import Revision
from reccli.rewrite.split_text import Rewriter, dropped_note
from reccli.wire import json_text
from reccli.wire.patches import Put, gather, lookup, walk
from reccli.wire.splices import differences


def with_call(turn: Turn, position: int, number: int | None, name: str | None, arguments: str | None) -> Revision:
    located, choice = turn.located, turn.located.builders[position]
    with about(turn.recording.file):
        number, call = _choose(choice, number)
        old = located.exchange.choices[position]
        intended = list(old.tool_calls)
        rewriter = Rewriter(located)
        if name is not None:
            intended[number] = replace(intended[number], name=name)
            rewriter.edits += [(location, Put(name)) for location in _places_of_name(located, choice, call)]
        if arguments is not None:
            intended[number] = replace(intended[number], arguments=json_text.parse_or_keep(arguments))
            _rewrite_arguments(rewriter, choice, call, arguments)

        rewritten = writing.rewrite(turn.recording, {located.position: gather(rewriter.edits)})
        after = rewritten.exchanges[located.exchange.number]
        calls = [list(each.tool_calls) for each in after.choices[position : position + 1]]
        if calls != [intended] or len(after.problems) > len(located.exchange.problems) or rewriter.stranded_repeats:
            raise Refused("the new call would not read back as written", writing.UNTOUCHED)
    return Revision(turn, rewritten, old, after.choices[position], arguments, dropped_note(rewriter.dropped_tokens))


def _choose(choice: ChoiceBuilder, number: int | None) -> tuple[int, CallBuilder]:
    calls = [call for call in choice.calls if call.by_client]
    if not calls:
        raise ReccliError("this reply calls no tool")
    if number is None and len(calls) == 1:
        return 0, calls[0]
    if number is None or not 0 <= number < len(calls):
        listed = ", ".join(f"{index} ({call.name})" for index, call in enumerate(calls))
        raise ReccliError(f"its tool calls are {listed}", "Pick one with --call.")
    return number, calls[number]


def _rewrite_arguments(rewriter: Rewriter, choice: ChoiceBuilder, call: CallBuilder, arguments: str) -> None:
    streamed = call.arguments
    if call.object and not streamed.text:
        rewriter.put(call.object, json_text.parse_or_keep(arguments))
    elif streamed.parts or streamed.null_field:
        rewriter.rewrite(choice, streamed, differences(streamed.text, arguments))


def _places_of_name(located: LocatedExchange, choice: ChoiceBuilder, call: CallBuilder) -> Iterator[Location]:
    """Yield each location of a call's name. Closing events repeat a call, and another call may have the same name."""
    fields = [*call.arguments.pieces, *(repeat.field for repeat in call.arguments.repeats), call.object]
    holders = {id(field.holder) for field in fields if field}
    is_only_one = [other.name for other in choice.calls].count(call.name) == 1 and len(located.builders) == 1
    for number, event in enumerate(located.stored.response.events):
        for location, holder in walk(event):
            if lookup(holder, "name") != call.name or {"tools", "tool_choice"}.intersection(location):
                continue
            has_its_id = call.id is not None and call.id in (lookup(event, *location[:-1], "id"), *holder.values())
            if is_only_one or has_its_id or id(holder) in holders:
                yield (*located.stored.locate(number), *location, "name")
