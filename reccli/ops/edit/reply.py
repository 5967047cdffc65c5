"""`edit`: give a reply new text."""

from reccli.errors import ReccliError, Refused, about
from reccli.files.save import Change
from reccli.ops.edit import changes, replace
from reccli.ops.edit.split_text import Rewriter
from reccli.recording import writing
from reccli.recording.exchanges import LocatedExchange
from reccli.recording.reading import Recording
from reccli.wire.patches import gather
from reccli.wire.splices import differences


def choose(recording: Recording, exchange: int | None, choice: int | None) -> tuple[LocatedExchange, int]:
    """The exchange, and the choice's position in it. With several, the user must say which."""
    with about(recording.file):
        readings = [reading for reading in recording.pick(exchange) if reading.exchange.choices]
        if not readings:
            raise ReccliError("there is no reply to edit", "`reccli set` changes other values.")
        if len(readings) > 1:
            numbers = ", ".join(str(reading.exchange.number) for reading in readings)
            raise ReccliError(f"exchanges {numbers} all have a reply", "Pick one with --exchange.")
        indices = [each.number for each in readings[0].exchange.choices]
        if choice not in indices and (choice is not None or len(indices) > 1):
            raise ReccliError(f"its choices are {', '.join(map(str, indices))}", "Pick one with --choice.")
        return readings[0], 0 if choice is None else indices.index(choice)


def with_text(recording: Recording, reading: LocatedExchange, position: int, text: str) -> list[Change]:
    draft, before = reading.choices[position], reading.exchange
    old = draft.text()
    if text == old:
        return []
    with about(recording.file):
        strand = draft.texts.get("text")
        if strand is None or not (strand.parts or strand.null_field):
            raise Refused("this reply has no text field to write into", "Add one with `reccli set --create`.")
        rewriter = Rewriter(reading)
        rewriter.rewrite(draft, strand, differences(old, text))
        if rewriter.stranded_repeats:
            raise Refused("the stream's closing events disagree with its chunks", "Use `reccli set` on each.")
        rewritten = writing.rewrite(recording, {reading.position: gather(rewriter.edits)})
        after = rewritten.exchanges[before.number] if len(rewritten.located) == len(recording.located) else before
        texts = [text if i == position else choice.text for i, choice in enumerate(before.choices)]
        if [choice.text for choice in after.choices] != texts or len(after.problems) > len(before.problems):
            raise Refused("the new text would not read back as written", "The file was left as it is.")
    lost = len(before.choices[position].tokens) - len(after.choices[position].tokens)
    return changes.planned(recording, rewritten, replace.dropped_note(lost or rewriter.dropped_tokens))
