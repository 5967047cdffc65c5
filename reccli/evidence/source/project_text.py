"""Reads the text of the project's files that could quote something.

Recordings, binaries and tools' output are left out.
"""

import os
import re
from collections.abc import Callable, Container, Hashable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from reccli import containers
from reccli.errors import ReccliError
from reccli.project import load, workers
from reccli.project.source_tree import Project

Found = TypeVar("Found")

# An untracked file of these kinds is more likely a tool's output, such as a report that lists every test.
_OUTPUT_SUFFIXES = ("", ".json", ".jsonl", ".txt", ".log", ".out", ".xml", ".html", ".md", ".csv", ".trace")
_SNAPSHOTS = re.compile(r"(?i)snap|golden")  # in the name of a folder, where a new file is what a test expects
_OUR_FILES = re.compile(rb'\s*\{\s*"format": "reccli-')
_BLOCK_BYTES = 1 << 22
_OVERLAP = 4096
LARGEST_CODE = 1 << 23


def files(project: Project) -> Iterator[Path]:
    """Yield the files to search. A link is one of them if its target is not, as when that lies outside the project."""
    searched = [file for file in project.files if project.is_tracked(file) or not _looks_like_output(project, file)]
    found = {file for file in searched if file not in project.links} if project.links else set()
    for file in searched:
        target = project.links.get(file)
        if target is None or (target not in found and os.path.isfile(target)):
            yield file


def _looks_like_output(project: Project, file: Path) -> bool:
    return file.suffix in _OUTPUT_SUFFIXES and not any(map(_SNAPSHOTS.search, file.parts[len(project.root.parts) : -1]))


def search_each(
    project: Project, search: Callable[[Path], Found], *, left_out: Container[Path] = ()
) -> dict[Path, Found]:
    """Return what a search finds in each file where it finds anything.

    Copies of one file are searched once. A project may keep its whole manual for each release.
    """
    firsts: dict[Hashable, Path] = {}
    originals = {path: firsts.setdefault(_identify(project, path), path) for path in files(project)}
    paths = [path for path in firsts.values() if path not in left_out]
    results = (workers.map_in_forks if len(paths) >= workers.ITEMS_WORTH_WORKERS else map)(search, paths)
    found = {path: result for path, result in zip(paths, results, strict=True) if result}
    return {path: found[original] for path, original in originals.items() if original in found}


def _identify(project: Project, file: Path) -> Hashable:
    """Return a key that a file shares with its copies. Its path counts too, as far as it marks a recording."""
    if blob := project.unchanged.get(file):
        return blob, file.name, containers.is_recorders_path(str(file))
    return file


def blocks(project: Project, file: Path, *, in_recordings: bool = False) -> Iterator[bytes]:
    """Yield a file's text in overlapping blocks.

    A binary file, a plain recording and reccli's own files yield nothing.
    """
    if not in_recordings and containers.is_recorders_path(str(file)):
        return
    if project.is_off_the_disk(file):
        yield project.read(file) or b""
        return
    with suppress(OSError), file.open("rb") as stream:
        block = stream.read(_OVERLAP)
        if block.startswith((b"\xff\xfe", b"\xfe\xff")):
            yield (block + stream.read(LARGEST_CODE)).decode("utf-16", "replace").encode()
            return
        if b"\0" in block or _OUR_FILES.match(block) or (not in_recordings and _is_a_cassette(block)):
            return
        block += stream.read(_BLOCK_BYTES)
        yield block
        while more := stream.read(_BLOCK_BYTES):
            block = block[-_OVERLAP:] + more
            yield block


def is_a_recording(file: Path) -> bool:
    try:
        load.load(str(file), named=False)
    except ReccliError:
        return False
    return True


def _is_a_cassette(head: bytes) -> bool:
    return containers.has_marks(head) and containers.opens_like_a_cassette(head)  # the first is far quicker
