"""From a file's bytes to its exchanges, or to the reason why it has none."""

from collections.abc import Callable
from typing import NamedTuple

from reccli import containers, dialects
from reccli.containers import bare, pasted
from reccli.containers.source import Source, Tape, read_only
from reccli.dialects import failures
from reccli.errors import Damaged, ReccliError, about
from reccli.model import Exchange, Json, Problem
from reccli.recording import diagnosis
from reccli.recording.exchanges import Reading, interpret
from reccli.wire import encoding, packing
from reccli.wire.body import STARTS_AS_JSON


class Recording(NamedTuple):
    file: str
    stored: bytes  # the file as it is
    plain: bytes  # the same, unzipped and in UTF-8
    restore: Callable[[bytes], bytes]  # from plain to stored
    tape: Tape
    readings: list[Reading]

    @property
    def exchanges(self) -> list[Exchange]:
        return [reading.exchange for reading in self.readings]

    @property
    def documents(self) -> list[Json]:
        return [capture.document for capture in self.tape.captures]

    def pick(self, number: int | None) -> list[Reading]:
        """One exchange by its number, or all of them."""
        count = len(self.readings)
        if number is not None and not 0 <= number < count:
            hint = (
                f"They are numbered 0 to {count - 1}."
                if count > 1
                else "Its only one is 0."
                if count
                else "It has none."
            )
            raise ReccliError(f"there is no exchange {number}", hint, file=self.file)
        return self.readings if number is None else [self.readings[number]]


def read(file: str, stored: bytes, *, named: bool = True) -> Recording:
    """Read a recording. A file that the user `named` is searched harder, and never passed over."""
    with about(file):
        allowance = packing.Allowance()
        plain, restore, whole = encoding.decode(stored, allowance)
        source = Source(plain, allowance)
        if not (STARTS_AS_JSON.match(plain) and source.root.value is not None):
            diagnosis.refuse_conflict(file, plain, named=named)
        found = _recognise(file, source, named=named) or _recognise_pasted(file, source, named=named)
        if found is None:
            raise diagnosis.why_not(file, source, whole=whole)
        tape, readings = found
        if not whole:
            tape = _warned(tape, Problem("cut-short", "the file's gzip or UTF-16 data is cut short or damaged"))
            tape, readings = tape._replace(store=read_only("a damaged file")), list(interpret(file, tape))
        return Recording(file, stored, plain, restore, tape, readings)


def _recognise(file: str, source: Source, *, named: bool) -> tuple[Tape, list[Reading]] | None:
    tape = containers.recognise(source)
    if tape is None:
        return None
    readings = list(interpret(file, tape))
    if tape.container == bare.NAME and not _is_known(readings[0], named=named):
        return None
    return tape, readings


def _is_known(reading: Reading, *, named: bool) -> bool:
    """Whether a bare body is an API's, and not just any JSON."""
    frames, kind = reading.capture.response, reading.exchange.kind
    if kind == "error" and not reading.dialect:
        return frames.framing == "sse" or all(map(failures.is_only_an_error, dialects.events_of(frames)))
    return kind != "unknown" or (
        named and frames.framing in ("sse", "aws-event-stream") and bool(frames.value or frames.stops)
    )


def _recognise_pasted(file: str, source: Source, *, named: bool) -> tuple[Tape, list[Reading]] | None:
    if source.root.value is not None or not packing.is_text(source.data[:4096]):
        return None
    if not named and b"\n|" not in source.data:  # a page that quotes a response is no recording
        return None
    data = pasted.without_gutter(source.data, loose=named)
    if data is None and (source.broken_json or not named):
        return None
    for above, stretch in pasted.candidates(data or source.data):
        inner = Source(stretch, source.allowance)
        if found := _recognise(file, inner, named=False):
            left_out = [f"{above} line{'s' * (above != 1)} above it"] * bool(above) + ["a gutter"] * bool(data)
            problem = Problem(
                "pasted", f"read as pasted text, leaving out {' and '.join(left_out) or 'what follows it'}"
            )
            tape = _warned(found[0], problem)._replace(store=read_only("pasted text"))
            return tape, list(interpret(file, tape))
        if inner.broken_json and diagnosis.RECORDING_KEYS.search(stretch):
            raise Damaged(f"pasted text with {inner.broken_json.cause}", "Copy the raw file instead.")
    return None


def _warned(tape: Tape, problem: Problem) -> Tape:
    return tape._replace(
        captures=[capture._replace(problems=[problem, *capture.problems]) for capture in tape.captures]
    )
