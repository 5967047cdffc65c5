"""The trace file: which recordings a test run opened, and how each test ended. Paths start at the project's root."""

import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from reccli.errors import Damaged, ReccliError, about
from reccli.evidence import watch
from reccli.files import find, load
from reccli.model import Json
from reccli.recording.reading import Recording
from reccli.wire import json_text
from reccli.wire.patches import lookup

FORMAT = "reccli-trace"
VERSION = 1


class Module(NamedTuple):
    digest: str
    tests: dict[str, str]


class Trace(NamedTuple):
    recordings: dict[str, str]  # digests, as the run began
    opened: set[str]
    modules: dict[str, Module]
    flaws: list[str]


def digest(data: bytes) -> str:
    """The same in a Windows checkout as in any other."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]


def name_in(root: Path, path: str | Path) -> str | None:
    full = Path(os.path.abspath(path))
    if full.is_relative_to(root):
        return full.relative_to(root).as_posix()
    return None


def _digested(recording: Recording) -> tuple[str, str]:
    return recording.file, digest(recording.data)


def _recordings(root: Path, paths: Iterable[str]) -> dict[str, str]:
    results = load.each([find.Target(path, named=False) for path in paths], _digested)
    return {name: found[1] for found in results if isinstance(found, tuple) and (name := name_in(root, found[0]))}


def record(command: list[str], root: Path) -> tuple[Trace, int]:
    """Run the tests. Also returns their exit status."""
    before = _recordings(
        root, (path for path in find.walk(str(root)) if isinstance(path, str) and not path.endswith(".py"))
    )
    observed = watch.watch(command)
    # A file opened through a link is in use under both names.
    spellings = (
        spelling for path in observed.opened for spelling in (path, os.path.realpath(path), _in_real_folder(path))
    )
    names = {name for spelling in spellings if (name := name_in(root, spelling))}
    fresh = (str(root / name) for name in sorted(names - before.keys()) if "site-packages" not in name)
    opened = (names & before.keys()) | _recordings(root, filter(os.path.isfile, fresh)).keys()
    modules = {
        name: Module(digest(path.read_bytes()), dict(sorted(tests.items())))
        for path, tests in sorted(observed.tests.items())
        if (name := name_in(root, path)) and path.is_file()
    }
    flaws = [*observed.flaws]
    flaws += [] if observed.sessions else ["no pytest run was seen"]
    flaws += [] if opened else ["it saw no recording at all"]
    return Trace(before, opened, modules, flaws), observed.status


def _in_real_folder(path: str) -> str:
    return os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))


def dump(trace: Trace) -> bytes:
    modules = {name: module._asdict() for name, module in trace.modules.items()}
    document = {"format": FORMAT, "version": VERSION, "flaws": trace.flaws, "opened": sorted(trace.opened)}
    return json.dumps(document | {"modules": modules, "recordings": trace.recordings}, indent=1).encode() + b"\n"


def read(file: str) -> Trace:
    with about(file):
        try:
            document = json_text.parse(load.read_bytes(file))
        except Damaged as error:
            raise ReccliError(
                f"not a whole trace: {error.cause}", "Run `reccli trace` again.", line=error.line
            ) from None
        if lookup(document, "format") != FORMAT:
            raise ReccliError("not a trace", "Make one with `reccli trace -o FILE -- pytest`.")
        if document.get("version") != VERSION:
            raise ReccliError(
                f"the trace has format version {document.get('version')}, and this reccli reads {VERSION}",
                "Upgrade reccli.",
            )
        try:
            return _trace(document)
        except (TypeError, LookupError, ValueError, AttributeError):
            raise ReccliError("the trace is damaged", "Run `reccli trace` again.") from None


def _trace(document: Json) -> Trace:
    modules = {name: Module(entry["digest"], dict(entry["tests"])) for name, entry in document["modules"].items()}
    watch.worst(ending for module in modules.values() for ending in module.tests.values())  # rejects unknown endings
    return Trace(dict(document["recordings"]), set(document["opened"]), modules, list(document["flaws"]))
