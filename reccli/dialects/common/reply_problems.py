"""Finds signs that a reply was not read as its server meant it. Each sign becomes a warning."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from reccli.dialects.common.builders import CallBuilder, ChoiceBuilder, ReplyBuilder
from reccli.dialects.common.streamed_text import StreamedText
from reccli.model import Choice, Json, Problem
from reccli.wire.patches import strings

IMPOSSIBLE = "impossible-logprobs"

_FEWEST_GROWING = 4
_CUT_OFF = ("length", "max_tokens", "incomplete", None)
_OUTPUT_KEYS = frozenset(
    ("text", "content", "transcript", "image", "bytes", "data", "url", "message", "explanation", "output")
)


def find_in_stream(reply: ReplyBuilder, *, has_failed: bool) -> Iterator[Problem]:
    for choice in reply.choices.values():
        yield from _find_in_pieces(choice)
    if not reply.complete and not has_failed:
        yield Problem("cut-short", f"the stream is cut short: it stops after event {reply.events.stop}")


def _find_in_pieces(choice: ChoiceBuilder) -> Iterator[Problem]:
    if any(map(_is_cumulative, choice.texts.values())):
        yield Problem("restated", "each chunk repeats all the text before it; they are shown joined, as a client would")


def find_bad_arguments(reply: ReplyBuilder) -> Iterator[Problem]:
    """Yield a warning for each tool call whose arguments are not JSON, although nothing cut the reply off."""
    for choice in reply.choices.values():
        for call in choice.calls:
            if choice.finish_reason in _CUT_OFF or not _has_bad_arguments(call):
                continue
            message = f"the arguments of {call.name} are not JSON, although the reply finished"
            if sum(bool(piece.value) for piece in call.arguments.pieces) > 1:
                name = call.name or "a call"
                message = f"the pieces of {name}'s arguments do not join into JSON; some may be lost or resent"
            yield Problem("bad-arguments", message)


def _has_bad_arguments(call: CallBuilder) -> bool:
    text = call.arguments.text
    return call.by_client and call.takes_json and bool(text.strip()) and call.parsed_arguments() == text


def _is_cumulative(streamed: StreamedText) -> bool:
    growing = 0
    for part in streamed.parts.values():
        for before, after in pairwise(piece.value for piece in part if piece.value):
            if not after.startswith(before):
                return False
            growing += len(after) > len(before)
    return growing >= _FEWEST_GROWING - 1


def find_impossible_logprobs(choices: Sequence[Choice]) -> Iterator[Problem]:
    for choice in choices:
        if impossible := [number for number, token in enumerate(choice.tokens, 1) if token.is_impossible]:
            which = f"token {impossible[0]:,}" + (f" and {len(impossible) - 1:,} more" if impossible[1:] else "")
            yield Problem(IMPOSSIBLE, f"the alternatives of {which} add up to more than 100%, so they cannot be right")


def is_blank(choice: Choice) -> bool:
    said = (choice.text, choice.reasoning, choice.refusal, choice.tool_calls, choice.provider_tools, choice.notes)
    return not any(said)


def find_unread_output(rest: dict[str, Json]) -> Iterator[Problem]:
    """Yield a warning if an unread field holds output, for a reply that seems empty."""
    for location, _ in strings(rest):
        keys = [key for key in location if isinstance(key, str)]
        if keys[-1].rpartition(".")[2] in _OUTPUT_KEYS:
            message = f"the reply seems empty, but {'.'.join(keys)} was not read; `reccli get` shows it"
            yield Problem("unread-output", message)
            return
