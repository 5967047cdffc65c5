"""Joins the pieces that dialects report, event by event, into replies.

A dialect hands over the object and key that hold a value, rather than the value. That lets an edit find its way back to
the stored value, and lets whatever was not handed over become the exchange's rest.
"""

from collections.abc import Hashable, Mapping

from reccli.dialects.common.builders import CallBuilder, ChoiceBuilder, Logprobs, ReplyBuilder
from reccli.dialects.common.endings import Endings
from reccli.dialects.common.streamed_text import Field, Repeat, StreamedText, text_of
from reccli.model import Json, Problem, Token
from reccli.wire import json_text
from reccli.wire.frames import Frames


class Assembler:
    def __init__(self, frames: Frames, request: Json = None, url: str | None = None) -> None:
        self.events, self.event_names = frames.events, frames.names
        self.request, self.url = request, url
        self.is_cumulative: bool | None = None  # each event has all the text so far, once a dialect has settled that
        self.is_resumed = False  # the stream was taken up in the middle, so only its closing events have all the text
        self.event = 0
        self.reply = ReplyBuilder(0)
        self.replies = [self.reply]

    def begin(self) -> None:
        """Note that this event opens a response. If the body has one already, a new reply begins.

        A stream that has said nothing yet may open again, as it does behind some gateways.
        """
        is_silent = self.reply.chunked and not self.reply.ended and self.reply.is_empty
        if self.reply.error or (self.reply.choices and not is_silent):
            self.reply = ReplyBuilder(self.event)
            self.replies.append(self.reply)

    def choice(self, number: int = 0) -> ChoiceBuilder:
        if type(number) is not int:  # 0.0 or "0", after a trip through another tool
            number = int(str(number).removesuffix(".0"))
        return self.reply.choices.get(number) or self.reply.choices.setdefault(number, ChoiceBuilder())

    def channel(self, choice: int, name: str) -> StreamedText:
        try:
            return self.reply.choices[choice].texts[name]
        except KeyError:
            return self.choice(choice).texts.setdefault(name, StreamedText())

    def field(self, holder: Json, key: str) -> Field:
        return Field(holder.get(key), holder, key, self.event)

    def add(self, streamed: StreamedText, holder: Json, key: str, part: Hashable = None) -> None:
        """Add `holder[key]`, if it is there, as the next piece of a text."""
        text = holder.get(key)
        if type(text) is str:
            streamed.parts.setdefault(part, []).append(Field(text, holder, key, self.event))
        elif text is not None:
            expect(text, str)
        elif key in holder and not streamed.null_field:
            streamed.null_field = Field("", holder, key, self.event)

    def text(self, holder: Json, key: str, channel: str = "text", *, choice: int = 0, part: Hashable = None) -> None:
        self.add(self.channel(choice, channel), holder, key, part)

    def object_as_text(self, holder: Json, key: str, *, choice: int = 0) -> None:
        """Take an object as the reply's text. Some servers parse a reply that is JSON before they send it."""
        self.choice(choice).object_text += json_text.readable(holder[key])
        self.mark_read(holder, key)

    def repeat(self, streamed: StreamedText, holder: Json, key: str, part: Hashable = None) -> None:
        """Note that `holder[key]` repeats pieces that came before, so that it counts once and follows edits."""
        if isinstance(holder.get(key), str):
            streamed.repeats.append(Repeat(self.field(holder, key), part, len(streamed.parts.get(part, ()))))

    def whole(self, streamed: StreamedText, holder: Json, key: str, part: Hashable = None) -> None:
        """Take `holder[key]` as the whole of a text: as new text if none was streamed, and otherwise as a repeat."""
        so_far = text_of(streamed.parts.get(part, ()))
        if not so_far:
            self.add(streamed, holder, key, part)
            return
        stated = holder.get(key)
        if self.is_resumed and isinstance(stated, str) and stated != so_far and stated.endswith(so_far):
            streamed.parts[part].insert(0, Field(stated.removesuffix(so_far), holder, key, self.event))
        else:
            self.compare(so_far, stated)
        self.repeat(streamed, holder, key, part)

    def grow(self, streamed: StreamedText, holder: Json, key: str, part: Hashable = None) -> None:
        """Take `holder[key]` as all of a text so far. What it adds to the text is the next piece."""
        stated, so_far = holder.get(key), text_of(streamed.parts.get(part, ()))
        if not so_far or not isinstance(stated, str):
            self.add(streamed, holder, key, part)
            return
        if stated.startswith(so_far):
            streamed.parts[part].append(Field(stated.removeprefix(so_far), holder, key, self.event))
        else:
            self.compare(so_far, stated)
        self.repeat(streamed, holder, key, part)

    def compare(self, streamed: str, stated: Json) -> None:
        if not stated or stated == streamed or any(problem.code == "disagrees" for problem in self.reply.problems):
            return
        if json_text.parse_or_keep(stated) != json_text.parse_or_keep(streamed):  # arguments may be respaced
            self.warn("disagrees", f"event {self.event + 1} restates the text differently; the streamed text is shown")

    def open_call(
        self, key: Hashable, id_: Json, name: Json, *, choice: int = 0, by_client: bool = True
    ) -> CallBuilder:
        builder = self.choice(choice)
        last = builder.open_calls.get(key)
        if last and self.reply.chunked and (last.id, last.name) == (id_, name) and id_ and not last.parsed_arguments():
            return last  # its opening event is repeated
        call = CallBuilder(self.event, str(id_ or "") or None, expect(name or "", str), by_client=by_client)
        builder.open_calls[key] = call
        builder.calls.append(call)
        return call

    def call(self, key: Hashable, choice: int = 0) -> CallBuilder:
        """Return the open tool call that a fragment continues. If there is none, warn and open one."""
        builder = self.choice(choice)
        if call := builder.open_calls.get(key) or builder.open_calls.get(None):  # either event may lack an index
            return call
        if key is None and builder.calls:
            return builder.calls[-1]
        if not self.is_resumed:
            self.warn("unreadable-event", f"event {self.event + 1} continues a tool call that never began")
        return self.open_call(key, None, "", choice=choice)

    def arguments(self, call: CallBuilder, holder: Json, key: str) -> None:
        """Add `holder[key]` to a call's arguments. It is a piece of their JSON, or all of them as an object."""
        value = holder.get(key)
        if isinstance(value, str):
            self.add(call.arguments, holder, key)
        elif value is not None:
            call.object = self.field(holder, key)

    def tool_output(self, call_id: Json, holder: Json, key: str, choice: int = 0) -> None:
        """Take `holder[key]` as the output of a tool that the provider ran.

        With no id, it answers the last such call.
        """
        for call in reversed(self.choice(choice).calls):
            if not call.by_client and call_id in (None, call.id) and holder.get(key):
                call.output = self.field(holder, key)
                return

    def cite(self, holder: Json, key: str, *, choice: int = 0, may_repeat: bool = False) -> None:
        """Add the citation, or the list of citations, in `holder[key]` to the reply."""
        value = holder.get(key)
        if not value:
            return
        known = self.choice(choice).citations
        earlier = list(known) if may_repeat else []
        for citation in listed(value):
            if citation not in earlier:
                known.append(citation)
        self.mark_read(holder, key)

    def mark_read(self, holder: Json, key: str) -> None:
        """Note that all of `holder[key]` is in the model, so that it is left out of the rest."""
        self.reply.fields_read.append(self.field(holder, key))

    def tokens(self, tokens: list[Token], holder: Json, key: str, *, choice: int = 0, repeated: bool = False) -> None:
        if not tokens:
            return
        group = Logprobs(tokens, Field(holder[key], holder, key, self.event))
        if repeated:
            self.choice(choice).repeated_logprobs.append(group)
        else:
            self.choice(choice).logprobs.append(group)

    def finish(self, holder: Json, key: str, endings: Endings, choice: int = 0, *, reason: Json = None) -> None:
        """Take `holder[key]` as the finish reason, which is one of `endings`. Give a `reason` that is not stored so."""
        builder, reason = self.choice(choice), reason or holder.get(key)
        if reason and type(reason) is not int:
            expect(reason, str)
        if builder.finish_reason is None:  # the fields so far were empty, and only the last can take a reason
            builder.finish_fields = []
        elif not reason:
            return
        builder.endings = endings
        builder.finish_fields.append(Field(reason, holder, key, self.event))
        if reason:
            builder.finish_reason, builder.finished_at = reason, self.event

    def note(self, note: str, choice: int = 0) -> None:
        self.choice(choice).notes.append(note)

    def media(self, holder: Json, key: str, choice: int = 0) -> None:
        """Add the image or the piece of audio in `holder[key]`, which is base64, to the reply."""
        if isinstance(holder, dict) and holder.get(key) and isinstance(holder[key], str):
            self.choice(choice).media.append(self.field(holder, key))

    def model(self, name: Json) -> None:
        if name and name != self.reply.model:
            self.reply.model = expect(name, str)

    def usage(self, report: Json, names: Mapping[str, str]) -> None:
        """Read the token counts in a usage report.

        `names` maps each key of the report, or `key.inner_key`, to a field of `Usage` or to total.
        """
        if not report:
            return
        for path, name in names.items():
            outer, _, key = path.rpartition(".")
            holder = report.get(outer) if outer else report
            if holder and (count := holder.get(key)) is not None:
                reported = Field(int(count), holder, key, self.event)  # first, since it may raise
                self.reply.counts.setdefault(name, []).append(reported)

    def warn(self, code: str, message: str) -> None:
        self.reply.problems.append(Problem(code, message))


def expect(value: Json, kind: type) -> Json:
    if type(value) is not kind:
        raise TypeError(f"found {type(value).__name__} where {kind.__name__} belongs")
    return value


def listed(value: Json) -> list[Json]:
    """Return a value as a list. A stream often gives one item where a whole reply gives a list."""
    if isinstance(value, list):
        return value
    if value is None:
        return []
    return [value]
