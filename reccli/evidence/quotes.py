"""Where the project's other files, in any language, quote a test, a recording, or a value in one."""

import calendar
import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from reccli.containers.common.pytest_names import FOLDER, Cassette
from reccli.errors import ReccliError
from reccli.evidence import scopes
from reccli.evidence.project import Project
from reccli.files import load
from reccli.model.node_ids import NodeId
from reccli.recording import diagnosis

# An untracked file of these kinds is more likely a tool's output, such as a report that lists every test.
_OUTPUT_SUFFIXES = ("", ".json", ".jsonl", ".txt", ".log", ".out", ".xml", ".html", ".md", ".csv", ".trace")
_OUR_FILES = re.compile(rb'\s*\{\s*"format": "reccli-')
_SEPARATORS = bytes(byte if chr(byte).isalnum() or byte == ord("_") else 32 for byte in range(128)) + bytes(
    range(128, 256)
)
_COMMENT = re.compile(r"^[ \t]*(?:#|//|/?\* |-- ).*", re.MULTILINE)
_HASHED_NAME = re.compile(r"[0-9a-f]{12,}")
_BLOCK_BYTES = 1 << 22
_OVERLAP = 4096

_VALUE = re.compile(r"[\w-]{5,}", re.ASCII)
_VALUE_SEPARATORS = bytes(byte if re.match(rb"[\w-]", bytes([byte])) else 32 for byte in range(256))
_MOMENT = re.compile(
    r"(20\d\d)(?:-|,\s*)(\d\d?)(?:-|,\s*)(\d\d?)(?:[T ]|,\s*)(\d\d?)(?::|,\s*)(\d\d?)(?:(?::|,\s*)(\d\d?))?"
)
_LONGEST_PLAIN_WORD = 20
_LARGEST_CODE = 1 << 23
_HALF_AN_HOUR = 1800


@dataclass(frozen=True)
class Quote:
    """Something to look for. Only files that have the word are searched with the pattern."""

    word: str
    pattern: str
    in_python: str | None = None  # another pattern, for the strings of Python code


def of_test(test: NodeId, *, whole: bool = False) -> Quote:
    """Unless it is wanted `whole`, an id counts without its folders too, since it may start at any root."""
    name = "::".join((test.file, *test.names)) + test.parameters * whole
    if not whole:
        name = name.removeprefix(test.file.rpartition("/")[0] + "/")
    if not test.names:
        return Quote(Path(test.file).stem, rf"(?<![\w-]){re.escape(name)}::")
    return Quote(test.names[-1], rf"(?<![\w-]){re.escape(name)}(?!\w)")


def of_cassette(cassette: Cassette) -> list[Quote]:
    name = re.escape(".".join(cassette.names))
    as_file = rf"(?<![\w.-]){name}(?:\[[^\n]*\])?\.(?:ya?ml|json|toml)"
    found = [Quote(cassette.names[-1], as_file, rf"{as_file}|(?:^|[/\\]){name}(?:$|\[)")]
    if cassette.module:
        found.append(Quote(cassette.module, rf"{FOLDER}[/\\]+{cassette.module}(?:[/\\]*(?:$|[*'\"`\s])|[/\\]+{name})"))
    return found


def of_file(path: str) -> list[Quote]:
    """A file that is named by a hash."""
    hashed = _HASHED_NAME.search(os.path.basename(path))
    return [Quote(hashed[0], hashed[0])] if hashed else []


def of_move(old: Path, new: Path) -> list[Quote]:
    """The ways to name a cassette that would no longer lead to it."""
    found = []
    stem = old.name.partition("[")[0].removesuffix(old.suffix)
    if old.name != new.name:
        as_file = rf"(?<![\w.-]){re.escape(old.name)}"
        found.append(Quote(stem, as_file, rf"{as_file}|(?:^|[/\\]){re.escape(old.name.removesuffix(old.suffix))}$"))
    if old.parent != new.parent:
        folder = re.escape(old.parent.name)
        found.append(Quote(stem, rf"(?<![\w.-]){folder}[/\\]+{re.escape(stem)}(?!\w)"))
        if old.parent.name not in (FOLDER, new.parent.name) and old.name == new.name:
            found.append(Quote(old.parent.name, rf"{FOLDER}[/\\]+{folder}(?![\w.-])"))
    return found


def search(project: Project, wanted: Collection[Quote], *, in_recordings: bool = False) -> dict[Quote, list[Path]]:
    """One pass over the project. A comment is no quote."""
    by_word: dict[bytes, list[Quote]] = {}
    for quote in wanted:
        last_word = os.fsencode(quote.word).translate(_SEPARATORS).split()[-1:]
        by_word.setdefault(b"".join(last_word), []).append(quote)
    found: dict[Quote, list[Path]] = {}
    for file in _searched_files(project) if wanted else ():
        hits: set[Quote] = set()
        for block in _blocks(project, file, in_recordings=in_recordings):
            for word in by_word.keys() & block.translate(_SEPARATORS).split():
                hits.update(quote for quote in by_word[word] if _is_quoted(project, file, block, quote))
        if hits and (in_recordings or not _is_a_recording(file)):
            for quote in hits:
                found.setdefault(quote, []).append(file)
    return found


def _searched_files(project: Project) -> Iterator[Path]:
    for file in project.files:
        if file not in project.links and (project.is_tracked(file) or file.suffix not in _OUTPUT_SUFFIXES):
            yield file


def _blocks(project: Project, file: Path, *, in_recordings: bool = False) -> Iterator[bytes]:
    """None of a binary file, or of one that is plainly a recording or reccli's own."""
    if not in_recordings and diagnosis.is_named_by_key(str(file)):
        return
    if project.is_off_the_disk(file):
        yield project.read(file) or b""
        return
    with suppress(OSError), file.open("rb") as stream:
        block = stream.read(_OVERLAP)
        if block.startswith((b"\xff\xfe", b"\xfe\xff")):
            yield (block + stream.read(_LARGEST_CODE)).decode("utf-16", "replace").encode()
            return
        if b"\0" in block or _OUR_FILES.match(block) or (not in_recordings and diagnosis.is_a_cassette(block)):
            return
        block += stream.read(_BLOCK_BYTES)
        yield block
        while more := stream.read(_BLOCK_BYTES):
            block = block[-_OVERLAP:] + more
            yield block


def _is_quoted(project: Project, file: Path, block: bytes, quote: Quote) -> bool:
    if file.suffix == ".py" and (tree := project.tree(file)):
        return any(
            re.search(quote.in_python or quote.pattern, text) for text in scopes.strings(tree) if quote.word in text
        )
    return bool(re.search(quote.pattern, _COMMENT.sub("", block.decode("utf-8", "replace")), re.MULTILINE))


def _is_a_recording(file: Path) -> bool:
    try:
        load.load(str(file), named=False)
    except ReccliError:
        return False
    return True


class QuotedValues:
    """The ids and times in the project's code and snapshots. They are indexed when the first is asked for."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._recordings: dict[Path, bool] = {}

    def find(self, values: Sequence[str]) -> str | None:
        """Says which file quotes which of the values, if any does."""
        for value in values:
            for spelling in self._everything.intersection(map(os.fsencode, _spellings(value))):
                for file, words in self._by_file.items():
                    if spelling in words and not self._is_a_recording(file):
                        return f"{self.project.name(file)} quotes {value[:40]}"
        return None

    def _is_a_recording(self, file: Path) -> bool:
        if file not in self._recordings:
            self._recordings[file] = _is_a_recording(file)
        return self._recordings[file]

    @cached_property
    def _by_file(self) -> dict[Path, set[bytes]]:
        found: dict[Path, set[bytes]] = {}
        for file in _searched_files(self.project):
            if file.suffix != ".lock" and _size(file) <= _LARGEST_CODE:
                for block in _blocks(self.project, file):
                    found.setdefault(file, set()).update(_values_in(block))
        return found

    @cached_property
    def _everything(self) -> set[bytes]:
        return set().union(*self._by_file.values())


def _size(file: Path) -> int:
    return file.stat().st_size if file.exists() else 0


def _values_in(block: bytes) -> set[bytes]:
    found = set(block.translate(_VALUE_SEPARATORS).split())
    moments = map(_moment, _MOMENT.finditer(block.decode("latin-1")))
    return found.union(moment.encode() for moment in moments if moment)


def _could_be_an_id(word: str) -> bool:
    if word.isdigit():
        return len(word) >= 9
    return not word.replace("_", "").replace("-", "").isalpha() or (
        len(word) > _LONGEST_PLAIN_WORD and not word.islower()
    )


def _moment(match: re.Match[str]) -> str | None:
    """A date and time, as ISO 8601 or as arguments, in seconds."""
    try:
        return f"@{calendar.timegm(tuple(int(part or 0) for part in match.groups()))}"
    except ValueError:
        return None


def _spellings(value: str) -> list[str]:
    """A time may be asserted as a number, or as a date in any time zone."""
    whole = value.partition(".")[0]
    if match := _MOMENT.match(value):
        whole = (_moment(match) or "").removeprefix("@")
    if not (whole.isdigit() and len(whole) in (10, 13)):
        return list(filter(_could_be_an_id, sorted(_VALUE.findall(value), key=len)[-1:]))
    seconds = int(whole[:10])
    return [whole, *(f"@{seconds + step * _HALF_AN_HOUR}" for step in range(-24, 29))]
