"""`replace`: changes a text in prompts, replies and tool calls. Ids, roles, URLs and settings are left as they are."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from reccli.dialects import summaries
from reccli.errors import Refused
from reccli.model import Location, Text, ToolCall, ToolResult
from reccli.model.changes import FileChange
from reccli.ops.edit import planning
from reccli.ops.edit.split_text import Rewriter, dropped_note
from reccli.recording import writing
from reccli.recording.exchanges import LocatedExchange
from reccli.recording.reading import Recording
from reccli.recording.turns import Conversation
from reccli.wire import json_text
from reccli.wire.patches import Edit, Put, gather, lookup, walk
from reccli.wire.splices import Splice, differences, splice

_JSON_STRING = re.compile(r'("(?:[^"\\]|\\.)*+")(\s*:)?')
_SETTINGS = ("type", "model", "encoding_format")  # keys that hold no text where an API defines them


class _Place(NamedTuple):
    """A part of an exchange's document whose strings are text, other than those under the `spared` keys."""

    location: Location
    spared: tuple[str, ...] = ()


@dataclass(frozen=True)
class Substitution:
    old: str
    new: str

    def find(self, text: str) -> list[Splice]:
        """Return the splices that make the substitution in a text.

        A text that is JSON, as arguments and results are, stays valid JSON.
        """
        if text.lstrip().startswith(("{", "[")) and isinstance(json_text.parse_or_keep(text), dict | list):
            return differences(text, _JSON_STRING.sub(self._in_literal, text))
        return [(*found.span(), self.new) for found in re.finditer(re.escape(self.old), text)]

    def _in_literal(self, literal: re.Match[str]) -> str:
        value, is_a_key = json.loads(literal[1], strict=False), bool(literal[2])
        if is_a_key or self.old not in value:
            return literal[0]
        return json.dumps(value.replace(self.old, self.new), ensure_ascii="\\u" in literal[1])


def in_conversation(substitution: Substitution, conversation: Conversation) -> list[FileChange]:
    """Plan the substitution in all of a test's files, if any of those that were asked for has the text."""
    by_file = {recording.file: _in_recording(substitution, recording) for recording in conversation.recordings}
    if not any(by_file[file] for file in conversation.wanted):
        return []
    planned = list(chain.from_iterable(by_file.values()))
    if conversation.damaged:
        cause = f"{conversation.damaged.file} cannot be read, and may be a turn of the same test"
        raise Refused(cause, "Mend or remove it first.", file=planned[0].path)
    return planned


def _in_recording(substitution: Substitution, recording: Recording) -> list[FileChange]:
    rewritten, dropped = rewrite(substitution, recording)
    return planning.plan_edit(recording, rewritten, dropped_note(dropped))


def rewrite(substitution: Substitution, recording: Recording) -> tuple[Recording, int]:
    """Return the recording with the substitution made, and how many tokens lost their logprobs by it."""
    edits: dict[int, list[Edit]] = {}
    dropped = 0
    for located in recording.located:
        rewriter = Rewriter(located)
        for choice in located.builders:
            for streamed in choice.all_texts():
                if splices := substitution.find(streamed.text):
                    rewriter.rewrite(choice, streamed, splices)
        if rewriter.stranded_repeats:
            raise Refused("the stream's closing events disagree with its chunks", file=recording.file)
        dropped += rewriter.dropped_tokens
        places = [*_in_the_prompt(located), *_in_the_reply(located, rewriter)]
        edits.setdefault(located.position, []).extend(
            [*rewriter.edits, *_in_strings(substitution, recording, located, places)]
        )
    return writing.rewrite(recording, {position: gather(found) for position, found in edits.items()}), dropped


def _in_strings(
    substitution: Substitution, recording: Recording, located: LocatedExchange, places: list[_Place]
) -> Iterator[Edit]:
    for start, spared in places:
        for location, text in walk(lookup(located.stored.document, *start), start):
            if not isinstance(text, str) or location[-1] in spared or recording.container.is_label(location):
                continue
            if splices := substitution.find(text):
                yield location, Put(splice(text, splices))


def _in_the_prompt(located: LocatedExchange) -> Iterator[_Place]:
    prompt, body = located.exchange.prompt, located.stored.request_at
    if not prompt.messages:  # such as a query to rank by, or a call of a recorded tool
        yield _Place(body, _SETTINGS)
        yield from (_Place((*body, *path)) for path in summaries.TOOL_ARGUMENTS)
    for message in prompt.messages:
        for part in message.flattened():
            if isinstance(part, Text) and part.text:  # encrypted reasoning has no text, and stands for its whole item
                yield _Place(part.location)
            if isinstance(part, ToolCall):
                yield _arguments_at(part.location, located)
            if isinstance(part, ToolCall | ToolResult):
                yield _Place((*part.location[:-1], "name"))
    yield from (_Place(tool.location, _SETTINGS) for tool in prompt.tools)
    yield _Place((*body, "tool_choice", "name"))
    yield _Place((*body, "tool_choice", "function", "name"))


def _arguments_at(location: Location, located: LocatedExchange) -> _Place:
    """Return the place of a call's arguments.

    Every argument of a named tool is text, but a built-in action has keys that the API defines.
    """
    if lookup(located.stored.document, *location[:-1], "name"):
        return _Place(location)
    return _Place(location, _SETTINGS)


def _in_the_reply(located: LocatedExchange, rewriter: Rewriter) -> Iterator[_Place]:
    """Yield the places in a reply that are not streamed text: tools' names, object arguments and tools' results."""
    stored, names = located.stored, set()
    if located.exchange.kind == "tool-result":
        yield _Place(("response", "body"), ("type",))
    for choice in located.builders:
        for call in choice.calls:
            names.add(call.name)
            if call.object:
                yield _arguments_at(rewriter.locate(call.object), located)
    if not names:
        return
    for number, event in enumerate(stored.response.events):
        for location, value in walk(event, stored.locate(number)):
            if location[-1] == "name" and isinstance(value, str) and value in names:
                yield _Place(location)
