"""What each event of a response contributed to it."""

from collections import defaultdict
from typing import NamedTuple

from reccli.model import Json
from reccli.recording.exchanges import LocatedExchange


class Contribution(NamedTuple):
    kind: str  # a channel such as `text`, or `call`, `arguments`, `logprobs`, `finish`
    value: Json
    choice: int


class Chunk(NamedTuple):
    number: int
    contributions: list[Contribution]
    event: Json


def chunks(reading: LocatedExchange) -> list[Chunk]:
    found: dict[int, list[Contribution]] = defaultdict(list)
    for choice, draft in zip(reading.exchange.choices, reading.choices, strict=True):
        for call in draft.calls:
            found[call.event].append(Contribution("call", call.name, choice.number))
        for channel, strand in [*draft.texts.items(), *(("arguments", call.arguments) for call in draft.calls)]:
            for piece in strand.pieces:
                if piece.text:
                    found[piece.event].append(Contribution(channel, piece.text, choice.number))
        for stored in [*draft.logprobs, *draft.repeated_logprobs]:
            logprobs = [token.logprob for token in stored.tokens]
            found[stored.event].append(Contribution("logprobs", logprobs, choice.number))
        if draft.finished_at is not None:
            found[draft.finished_at].append(Contribution("finish", draft.finish_reason, choice.number))
    events, replies = reading.capture.response.events, reading.replies
    numbers = range(replies[0].events.start, replies[-1].events.stop) if replies else range(len(events))
    return [Chunk(number + 1, found.get(number, []), events[number]) for number in numbers]
