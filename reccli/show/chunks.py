"""Lists what each event of a response contributed to the reply."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from reccli.dialects.common.builders import ChoiceBuilder
from reccli.model import Json
from reccli.recording.exchanges import LocatedExchange


@dataclass(slots=True)
class Contribution:
    kind: str  # a channel such as `text`, or `call`, `arguments`, `logprobs`, `finish`
    value: Json
    choice: int


@dataclass(slots=True)
class Chunk:
    number: int
    contributions: list[Contribution]
    event: Json


def chunks(located: LocatedExchange) -> list[Chunk]:
    found: dict[int, list[Contribution]] = defaultdict(list)
    for choice, builder in zip(located.exchange.choices, located.builders, strict=True):
        for event, kind, value in _contributions(builder):
            found[event].append(Contribution(kind, value, choice.number))
    events = located.stored.response.events
    numbers = range(len(events))
    if located.replies:
        numbers = range(located.replies[0].events.start, located.replies[-1].events.stop)
    return [Chunk(number + 1, found.get(number, []), events[number]) for number in numbers]


def _contributions(choice: ChoiceBuilder) -> Iterator[tuple[int, str, Json]]:
    texts = list(choice.texts.items())
    for call in choice.calls:
        yield call.event, "call", call.name
        texts.append(("arguments", call.arguments))
    for channel, streamed in texts:
        for piece in streamed.pieces:
            if piece.value:
                yield piece.event, channel, piece.value
    for group in (*choice.logprobs, *choice.repeated_logprobs):
        yield group.field.event, "logprobs", [token.logprob for token in group.tokens]
    if choice.finished_at is not None:
        yield choice.finished_at, "finish", choice.finish_reason
