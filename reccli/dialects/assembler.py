"""The one assembler. Dialects report what each event holds, and it joins the pieces into replies.

A dialect hands over the object and key that hold a piece, rather than the piece. That costs nothing while reading,
and lets an edit find its way back to the bytes.
"""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from reccli.dialects import media
from reccli.model import Choice, Failure, Json, Problem, Timings, Token, ToolCall, Usage
from reccli.wire import json_text


class Piece(NamedTuple):
    text: str
    holder: Json
    key: str
    event: int


class Repeat(NamedTuple):
    """Text that restates pieces which came before it."""

    piece: Piece
    part: Hashable
    after: int  # how many pieces its part had by then


class StreamedText:
    """One text that arrives in pieces: a reply, its reasoning, or a tool call's arguments."""

    __slots__ = ("null_field", "parts", "repeats")

    def __init__(self) -> None:
        self.parts: dict[Hashable, list[Piece]] = {}
        self.repeats: list[Repeat] = []
        self.null_field: Piece | None = None  # a null where text could go

    @property
    def pieces(self) -> list[Piece]:
        return [piece for part in self.parts.values() for piece in part]

    @property
    def text(self) -> str:
        return join([piece.text for part in self.parts.values() for piece in part])


def join(texts: Iterable[str]) -> str:
    text = "".join(texts)
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")  # rejoins split surrogate pairs


class Call:
    def __init__(self, event: int, *, by_client: bool) -> None:
        self.event = event
        self.by_client = by_client
        self.id: str | None = None
        self.name = ""
        self.arguments = StreamedText()
        self.value: Json = None  # arguments that came as an object

    def finished(self) -> ToolCall:
        text = self.arguments.text
        value = json_text.parse_or_keep(text) if text.strip() else {} if self.value is None else self.value
        return ToolCall(self.id, self.name, value)


class Logprobs(NamedTuple):
    """Tokens, and where they are stored."""

    tokens: list[Token]
    holder: Json
    key: str
    event: int


class ChoiceBuilder:
    """One choice, while its events are read."""

    def __init__(self) -> None:
        self.texts: dict[str, StreamedText] = {}
        self.calls: list[Call] = []
        self.open_calls: dict[Hashable, Call] = {}
        self.logprobs: list[Logprobs] = []
        self.repeated_logprobs: list[Logprobs] = []
        self.finish_reason: str | int | None = None
        self.finished_at: int | None = None
        self.notes: list[str] = []
        self.media: list[str] = []

    def text(self, channel: str = "text") -> str:
        return self.texts[channel].text if channel in self.texts else ""

    def all_texts(self) -> list[StreamedText]:
        return [*self.texts.values(), *(call.arguments for call in self.calls)]

    def finished(self, number: int) -> Choice:
        ran = (f"the provider ran {call.name}" for call in self.calls if not call.by_client)
        attached = [media.describe(self.media)] if self.media else []
        return Choice(
            number,
            self.text(),
            self.text("reasoning"),
            self.text("refusal"),
            self.finish_reason,
            tuple(call.finished() for call in self.calls if call.by_client),
            [token for stored in self.logprobs for token in stored.tokens],
            (*ran, *dict.fromkeys(self.notes), *attached),
        )


class Reply:
    """One response, while its events are read."""

    def __init__(self, first_event: int) -> None:
        self.events = range(first_event, first_event)
        self.choices: dict[int, ChoiceBuilder] = {}
        self.id: Json = None
        self.id_since = first_event
        self.model: str | None = None
        self.usage: Usage | None = None
        self.timings: Timings | None = None
        self.error: Failure | None = None
        self.problems: list[Problem] = []
        self.chunked = False  # an event was of a kind that only streams have
        self.needs_end = False  # finish reasons alone do not complete it
        self.ended = False

    @property
    def complete(self) -> bool:
        finished = all(draft.finish_reason is not None for draft in self.choices.values())
        return self.ended or (finished and bool(self.choices) and not self.needs_end)


class Assembler:
    def __init__(self) -> None:
        self.event = 0
        self.reply = Reply(0)
        self.replies = [self.reply]

    def begin(self) -> None:
        """This event opens a response. If one came before it, the body holds several."""
        if self.reply.choices or self.reply.error:
            self.reply = Reply(self.event)
            self.replies.append(self.reply)

    def draft(self, choice: int = 0) -> ChoiceBuilder:
        if type(choice) is not int:  # 0.0 or "0", after a trip through another tool
            choice = int(str(choice).removesuffix(".0"))
        return self.reply.choices.get(choice) or self.reply.choices.setdefault(choice, ChoiceBuilder())

    def strand(self, choice: int, channel: str) -> StreamedText:
        try:
            return self.reply.choices[choice].texts[channel]
        except KeyError:
            return self.draft(choice).texts.setdefault(channel, StreamedText())

    def add(self, strand: StreamedText, holder: Json, key: str, part: Hashable = None) -> None:
        """`holder[key]`, if it is there, is the next piece of a part."""
        text = holder.get(key)
        if type(text) is str:
            strand.parts.setdefault(part, []).append(Piece(text, holder, key, self.event))
        elif text is not None:
            expect(text, str)
        elif key in holder and not strand.null_field:
            strand.null_field = Piece("", holder, key, self.event)

    def text(self, holder: Json, key: str, channel: str = "text", *, choice: int = 0, part: Hashable = None) -> None:
        self.add(self.strand(choice, channel), holder, key, part)

    def repeat(self, strand: StreamedText, holder: Json, key: str, part: Hashable = None) -> None:
        """`holder[key]` says again what came before."""
        text = holder.get(key)
        if isinstance(text, str):
            strand.repeats.append(Repeat(Piece(text, holder, key, self.event), part, len(strand.parts.get(part, ()))))

    def whole(self, strand: StreamedText, holder: Json, key: str, part: Hashable = None) -> None:
        """`holder[key]` is all of a part, which may or may not have been streamed."""
        streamed = join(piece.text for piece in strand.parts.get(part, ()))
        if not streamed:
            self.add(strand, holder, key, part)
            return
        self.repeat(strand, holder, key, part)
        self.compare(streamed, holder.get(key))

    def compare(self, streamed: str, stated: Json) -> None:
        if not stated or stated == streamed or any(problem.code == "disagrees" for problem in self.reply.problems):
            return
        if json_text.parse_or_keep(stated) != json_text.parse_or_keep(streamed):  # arguments may be respaced
            self.warn("disagrees", f"event {self.event + 1} restates the text differently; the streamed text is shown")

    def open_call(self, key: Hashable, id_: Json, name: Json, *, choice: int = 0, by_client: bool = True) -> Call:
        draft = self.draft(choice)
        call = Call(self.event, by_client=by_client)
        call.id, call.name = str(id_) if id_ else None, expect(name or "", str)
        draft.open_calls[key] = call
        draft.calls.append(call)
        return call

    def arguments(self, call: Call, holder: Json, key: str) -> None:
        """`holder[key]` is a piece of the arguments' JSON, or all of them as an object."""
        value = holder.get(key)
        if isinstance(value, str):
            self.add(call.arguments, holder, key)
        elif value is not None:
            call.value = value

    def call(self, key: Hashable, choice: int = 0) -> Call:
        """The call that a fragment continues."""
        call = self.draft(choice).open_calls.get(key)
        if call is None:
            self.warn("unreadable-event", f"event {self.event + 1} continues a tool call that never began")
        return call or self.open_call(key, None, "", choice=choice)

    def tokens(self, tokens: list[Token], holder: Json, key: str, *, choice: int = 0, repeated: bool = False) -> None:
        if tokens:
            draft = self.draft(choice)
            (draft.repeated_logprobs if repeated else draft.logprobs).append(Logprobs(tokens, holder, key, self.event))

    def finish(self, reason: Json, choice: int = 0) -> None:
        draft = self.draft(choice)
        if reason:
            draft.finish_reason, draft.finished_at = reason if type(reason) is int else expect(reason, str), self.event

    def note(self, note: str, choice: int = 0) -> None:
        self.draft(choice).notes.append(note)

    def media(self, data: Json, choice: int = 0) -> None:
        """An image, or a piece of audio, in base64."""
        if data and isinstance(data, str):
            self.draft(choice).media.append(data)

    def model(self, name: Json) -> None:
        if name:
            self.reply.model = expect(name, str)

    def usage(self, report: Json, input_key: str, output_key: str) -> None:
        """Counts are running totals, so the last report of each wins."""
        if not report:
            return
        counts = [report.get(input_key), report.get(output_key)]
        if counts != [None, None]:
            before = self.reply.usage or (None, None)
            self.reply.usage = Usage(
                *(old if new is None else int(new) for old, new in zip(before, counts, strict=True))
            )

    def warn(self, code: str, message: str) -> None:
        self.reply.problems.append(Problem(code, message))


def expect(value: Json, kind: type) -> Json:
    if type(value) is not kind:
        raise TypeError(f"found {type(value).__name__} where {kind.__name__} belongs")
    return value
