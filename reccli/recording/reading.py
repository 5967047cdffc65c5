"""From a file's bytes to its exchanges, or to the reason why it has none."""

from functools import cached_property

from reccli import containers, dialects
from reccli.containers import bare, pasted
from reccli.containers.source import Source, StoredFile
from reccli.dialects import failures
from reccli.errors import Damaged, ReadOnly, ReccliError, about
from reccli.model import Exchange, Json, Problem
from reccli.plurals import counted
from reccli.recording import diagnosis
from reccli.recording.exchanges import LocatedExchange, interpret
from reccli.wire import encoding, packing
from reccli.wire.body import STARTS_AS_JSON


class Recording:
    def __init__(self, file: str, stored: bytes, decoded: encoding.Decoded, tape: StoredFile) -> None:
        self.file = file
        self.stored = stored  # the file as it is
        self.decoded = decoded
        self.stored_file = tape

    @cached_property
    def located(self) -> list[LocatedExchange]:
        """Worked out on first use, since some commands need only the envelope."""
        with about(self.file):
            return list(interpret(self.file, self.stored_file))

    @property
    def exchanges(self) -> list[Exchange]:
        return [reading.exchange for reading in self.located]

    @property
    def documents(self) -> list[Json]:
        return [capture.document for capture in self.stored_file.exchanges]

    def check_writable(self) -> None:
        if self.stored_file.read_only:
            hint = "Edit the recording that it came from, or capture it with `curl -i`."
            raise ReadOnly(f"{self.stored_file.read_only} is read-only", hint, file=self.file)

    def pick(self, number: int | None) -> list[LocatedExchange]:
        """One exchange by its number, or all of them."""
        count = len(self.located)
        if number is not None and not 0 <= number < count:
            hint = {0: "It has none.", 1: "Its only one is 0."}.get(count, f"They are numbered 0 to {count - 1}.")
            raise ReccliError(f"there is no exchange {number}", hint, file=self.file)
        return self.located if number is None else [self.located[number]]


def read(file: str, stored: bytes, *, named: bool = True) -> Recording:
    """Read a recording. A file that the user `named` is searched harder, and never passed over."""
    with about(file):
        budget = packing.UnpackBudget()
        decoded = encoding.decode(stored, budget)
        source = Source(decoded.data, budget)
        if not (STARTS_AS_JSON.match(source.data) and source.root.value is not None):
            diagnosis.refuse_conflict(file, source.data, named=named)
        tape = _recognise(source, named=named) or _recognise_pasted(source, named=named)
        if tape is None:
            raise diagnosis.why_not(file, source, whole=decoded.whole)
        if not decoded.whole:
            tape = _warned(tape, Problem("cut-short", "the file's gzip data is cut short or damaged"))
            tape = tape._replace(read_only="a damaged file")
        return Recording(file, stored, decoded, tape)


def _recognise(source: Source, *, named: bool) -> StoredFile | None:
    tape = containers.recognise(source)
    return tape if tape and (tape.container != bare.NAME or _is_known(tape, named=named)) else None


def _is_known(tape: StoredFile, *, named: bool) -> bool:
    """Whether a bare body is an API's, and not just any JSON."""
    frames = tape.exchanges[0].response
    if dialects.recognise(frames.events):
        return True
    kind = next(interpret("", tape)).exchange.kind
    if kind == "error":
        return frames.framing == "sse" or all(map(failures.is_only_an_error, frames.events))
    return kind != "unknown" or (
        named and frames.framing in ("sse", "aws-event-stream") and bool(frames.value or frames.stops)
    )


def _recognise_pasted(source: Source, *, named: bool) -> StoredFile | None:
    if source.root.value is not None or not packing.is_text(source.data[:4096]):
        return None
    if not named and b"\n|" not in source.data:  # a page that quotes a response is no recording
        return None
    data = pasted.without_gutter(source.data, loose=named)
    if data is None and (source.broken_json or not named):
        return None
    for above, stretch in pasted.candidates(data or source.data):
        inner = Source(stretch, source.budget)
        if tape := _recognise(inner, named=False):
            left_out = [f"{counted(above, 'line')} above it"] * bool(above) + ["a gutter"] * bool(data)
            problem = Problem(
                "pasted", f"read as pasted text, leaving out {' and '.join(left_out) or 'what follows it'}"
            )
            return _warned(tape, problem)._replace(read_only="pasted text")
        if inner.broken_json and diagnosis.RECORDING_KEYS.search(stretch):
            raise Damaged(f"pasted text with {inner.broken_json.cause}", "Copy the raw file instead.")
    return None


def _warned(tape: StoredFile, problem: Problem) -> StoredFile:
    return tape._replace(
        exchanges=[capture._replace(problems=[problem, *capture.problems]) for capture in tape.exchanges]
    )
