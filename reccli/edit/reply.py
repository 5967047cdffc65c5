"""`edit`: gives a reply new text."""

from reccli.errors import ReccliError, Refused, about
from reccli.model import Exchange
from reccli.recording import writing
from reccli.recording.exchanges import LocatedExchange
from reccli.recording.reading import Recording
from reccli.recording.turns import Turn
from reccli.rewrite import citations, token_ids
from reccli.rewrite.later_requests import Revision
from reccli.rewrite.split_text import Rewriter, dropped_note
from reccli.wire.patches import gather
from reccli.wire.splices import differences


def choose(recording: Recording, exchange: int | None, choice: int | None) -> tuple[LocatedExchange, int]:
    """Return the exchange to edit, and the position of the choice in it.

    If there are several, the user must say which.
    """
    with about(recording.file):
        answered = [located for located in recording.pick(exchange) if located.exchange.choices]
        if not answered:
            raise ReccliError("there is no reply to edit", "`reccli set` changes other values.")
        if len(answered) > 1:
            numbers = ", ".join(str(located.exchange.number) for located in answered)
            raise ReccliError(f"exchanges {numbers} all have a reply", "Pick one with --exchange.")
        indices = [each.number for each in answered[0].exchange.choices]
        if choice is None and len(indices) == 1:
            return answered[0], 0
        if choice not in indices:
            raise ReccliError(f"its choices are {', '.join(map(str, indices))}", "Pick one with --choice.")
        return answered[0], indices.index(choice)


def with_text(turn: Turn, position: int, text: str) -> Revision:
    recording, located = turn.recording, turn.located
    choice, before = located.builders[position], located.exchange
    if text == choice.text():
        return Revision(turn, recording, before.choices[position], before.choices[position])
    with about(recording.file):
        streamed = choice.texts.get("text")
        if streamed is None or not (streamed.parts or streamed.null_field):
            raise Refused("this reply has no text field to write into", "Add one with `reccli set --create`.")
        rewriter = Rewriter(located)
        rewriter.rewrite(choice, streamed, differences(choice.text(), text))
        if rewriter.stranded_repeats:
            raise Refused("the stream's closing events disagree with its chunks", "Use `reccli set` on each.")
        with_ids = citations.follow(recording, writing.rewrite(recording, {located.position: gather(rewriter.edits)}))
        rewritten = token_ids.drop_stale(recording, with_ids)
        if len(rewritten.located) != len(recording.located) or not _says(rewritten, before, position, text):
            raise Refused("the new text would not read back as written", writing.UNTOUCHED)
    old, new = before.choices[position], rewritten.exchanges[before.number].choices[position]
    lost = len(old.tokens) - len(new.tokens)
    notes = [*dropped_note(lost or rewriter.dropped_tokens), *token_ids.note(with_ids, rewritten)]
    return Revision(turn, rewritten, old, new, notes=notes)


def _says(rewritten: Recording, before: Exchange, position: int, text: str) -> bool:
    after = rewritten.exchanges[before.number]
    intended = [choice.text for choice in before.choices]
    intended[position] = text
    return [choice.text for choice in after.choices] == intended and len(after.problems) <= len(before.problems)
