"""Reads a file's bytes into a `Recording`, or raises the reason why the file is none."""

import os
from dataclasses import replace
from functools import cached_property

from reccli import containers, dialects
from reccli.caching import cached_on_owner
from reccli.containers.common.source import Beside, Source, nothing_beside
from reccli.containers.protocol import Container, NameState, Naming, Ownership, StoredFile, TurnGroup
from reccli.dialects.common import failures
from reccli.errors import Damaged, ReadOnly, ReccliError, about
from reccli.model import Exchange, Json, Problem, Request
from reccli.plurals import counted
from reccli.recording.exchanges import LocatedExchange, interpret
from reccli.recording.ids import IssuedId, issued_ids
from reccli.wire import encoding, packing
from reccli.wire.body import STARTS_AS_JSON


class Recording:
    def __init__(
        self,
        file: str,
        data: bytes,
        decoded: encoding.Decoded,
        stored: StoredFile,
        attached: dict[str, bytes],
        *,
        is_named: bool,
    ) -> None:
        self.attached = attached  # the files that hold its bodies, by their paths from its folder
        self.file = file
        self.is_named = is_named  # by the user, rather than found in a folder
        self.data = data  # the file as it is
        self.decoded = decoded
        self.stored = stored

    @cached_property
    def located(self) -> list[LocatedExchange]:
        """The file's exchanges. They are read on first use, since some commands need only the envelope."""
        with about(self.file):
            return list(interpret(self.file, self.stored))

    @property
    def exchanges(self) -> list[Exchange]:
        return [located.exchange for located in self.located]

    @cached_property
    def located_by_position(self) -> dict[int, list[LocatedExchange]]:
        """The exchanges that were read from each stored one. A bare body may hold several."""
        found: dict[int, list[LocatedExchange]] = {}
        for located in self.located:
            found.setdefault(located.position, []).append(located)
        return found

    @property
    def documents(self) -> list[Json]:
        return [exchange.document for exchange in self.stored.exchanges]

    @property
    def container(self) -> Container:
        return self.stored.container

    @cached_on_owner
    def keys_in(self, position: int) -> set[str]:
        """Return every key in a stored exchange. They show at once whether a long stream is worth walking."""
        return self.stored.exchanges[position].list_keys()

    def path_beside(self, name: str) -> str:
        """Return the path of a file that is given by its path from this recording's folder."""
        return os.path.normpath(os.path.join(os.path.dirname(self.file), name))

    @property
    def test_id(self) -> str | None:
        """The id of the test that the file itself names, if it names one."""
        if not self.stored.exchanges:
            return None
        return self.stored.exchanges[0].test_id

    @property
    def turn_group(self) -> TurnGroup | None:
        """Where the other turns of its test are, or None if this file holds all of them."""
        return self.container.file_naming.turn_group(self.file, self.stored)

    @cached_property
    def naming(self) -> Naming | None:
        if not self.stored.exchanges:
            return None
        return self.container.file_naming.naming(self.file, self.documents[0])

    @property
    def is_misnamed(self) -> bool:
        return self.naming is not None and self.naming.state is not NameState.RIGHT

    @cached_property
    def issued_ids(self) -> dict[str, list[IssuedId]]:
        """The ids that its responses hand out, which later requests may refer to."""
        return issued_ids(self.located[:-1])

    def ownership(self) -> Ownership:
        return self.container.owner(self.file, self.stored)

    def request_as_sent(self, exchange: Exchange) -> Request:
        """Return an exchange's request in the form in which it went over the wire."""
        request = exchange.request
        if not request.url and request.body is not None:
            from reccli.dialects import endpoints  # only logs pay for importing it

            response = self.located[exchange.number].stored.response
            request = replace(request, url=endpoints.infer_path(exchange, response.value))
        return self.container.message_form.as_sent(request)

    def check_writable(self) -> None:
        if self.stored.read_only:
            hint = "Edit the recording that it came from, or capture it with `curl -i`."
            raise ReadOnly(f"{self.stored.read_only} is read-only", hint, file=self.file)

    def documents_of(self, number: int | None) -> dict[int, Json]:
        """Return the document of one exchange, or of all if `number` is None, by position in the file."""
        documents = self.documents
        if number is None:
            return dict(enumerate(documents))
        return {located.position: documents[located.position] for located in self.pick(number)}

    def pick(self, number: int | None) -> list[LocatedExchange]:
        """Return the exchange with a given number, or all exchanges if `number` is None."""
        if number is None:
            return self.located
        if not 0 <= number < len(self.located):
            raise ReccliError(f"there is no exchange {number}", _numbering(len(self.located)), file=self.file)
        return [self.located[number]]

    def pick_one(self, number: int | None) -> LocatedExchange:
        """Return the exchange with a given number. The number may be None if the file has only one."""
        picked = self.pick(number)
        if len(picked) != 1:
            raise ReccliError(f"it holds {len(picked)} exchanges", "Pick one with --exchange.", file=self.file)
        return picked[0]


def _numbering(count: int) -> str:
    if count == 0:
        return "It has none."
    if count == 1:
        return "Its only one is 0."
    return f"They are numbered 0 to {count - 1}."


def read(file: str, data: bytes, *, named: bool = True, beside: Beside = nothing_beside) -> Recording:
    """Read a recording. A file that the user `named` is searched harder, and never passed over."""
    with about(file):
        budget = packing.UnpackBudget()
        decoded = encoding.decode(data, budget)
        source = Source(decoded.data, budget, beside)
        is_json = STARTS_AS_JSON.match(source.data) and source.root.value is not None
        if not is_json and b"\n>>>>>>>" in source.data:
            from reccli.recording import diagnosis  # only a file in trouble pays for importing it

            diagnosis.refuse_conflict(file, source.data, named=named)
        stored = _recognise_or_explain(file, source, named=named, whole=decoded.whole)
        if not decoded.whole:
            stored = stored.warned(Problem("cut-short", "the file's gzip data is cut short or damaged"))
            stored = stored._replace(read_only="a damaged file")
        if stored.container.is_bare and containers.recordings_for_bodies(os.path.dirname(file)):
            stored = stored._replace(read_only="a body that is edited through its own recording")
        return Recording(file, data, decoded, stored, source.attached, is_named=named)


def list_body_files(file: str, data: bytes) -> list[str]:
    """Return the paths of the files that hold a recording's bodies, without reading them. Any other file has none."""
    names: list[str] = []
    try:
        recording = read(file, data, named=False, beside=names.append)
    except ReccliError:
        return []
    return [recording.path_beside(name) for name in names]


def _recognise_or_explain(file: str, source: Source, *, named: bool, whole: bool) -> StoredFile:
    try:
        if stored := _recognise(source, named=named) or _recognise_pasted(source, named=named):
            return stored
        damage = None
    except Damaged as error:
        damage = error
    from reccli.recording import diagnosis

    failure = damage or diagnosis.explain_failure(file, source, whole=whole)
    if isinstance(failure, Damaged) and whole and not named:
        raise diagnosis.excuse(file, source.data) or failure
    raise failure


def _recognise(source: Source, *, named: bool) -> StoredFile | None:
    stored = containers.recognise(source)
    if stored and stored.container.is_bare and not _is_known(stored, named=named):
        return None
    return stored


def _is_known(stored: StoredFile, *, named: bool) -> bool:
    """Tell whether a bare body comes from an LLM API, rather than being just any JSON."""
    frames = stored.exchanges[0].response
    if dialects.recognise(frames.events):
        return True
    kind = next(interpret("", stored)).exchange.kind
    if kind == "error":
        return frames.framing == "sse" or all(map(failures.is_only_an_error, frames.events))
    if kind != "unknown":
        return True
    return named and frames.framing in ("sse", "aws-event-stream") and bool(frames.value or frames.stops)


def _recognise_pasted(source: Source, *, named: bool) -> StoredFile | None:
    if source.has_tree or not packing.is_text(source.data[:4096]):
        return None
    if not named and b"\n|" not in source.data:  # a page that quotes a response is no recording
        return None
    from reccli.containers import pasted
    from reccli.recording import diagnosis

    without_gutter = pasted.without_gutter(source.data, loose=named)
    if without_gutter is None and (source.broken_json or not named):
        return None
    for lines_above, stretch in pasted.candidates(without_gutter or source.data):
        inner = Source(stretch, source.budget)
        if stored := _recognise(inner, named=False):
            problem = _pasted_problem(lines_above, has_gutter=bool(without_gutter))
            return stored.warned(problem)._replace(read_only="pasted text")
        if inner.broken_json and diagnosis.is_marked(stretch):
            raise Damaged(f"pasted text with {inner.broken_json.cause}", "Copy the raw file instead.")
    return None


def _pasted_problem(lines_above: int, *, has_gutter: bool) -> Problem:
    left_out = []
    if lines_above:
        left_out.append(f"{counted(lines_above, 'line')} above it")
    if has_gutter:
        left_out.append("a gutter")
    return Problem("pasted", f"read as pasted text, leaving out {' and '.join(left_out) or 'what follows it'}")
