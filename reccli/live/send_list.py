"""The list of what `rerun` meant to send, which lets `diff` tell a missing result from one that nobody asked for.

It is a hidden file in the output folder. It names exchanges as the results' notes do, and holds no recorded text.
"""

import json
import os
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from reccli.containers import new_cassettes
from reccli.errors import ReccliError, about

NAME = ".reccli-rerun"

_KEY = "meant_to_send"


class Entry(NamedTuple):
    file: str  # of the first recording of the request, from the folder that was rerun
    exchange: int
    digest: str  # of the request as it is sent


class SendList(NamedTuple):
    entries: list[Entry]
    model: str | None = None  # as `--model` named it, so that a model without any result is still known


def dump(listed: SendList) -> bytes:
    lines = ",\n".join(json.dumps(entry) for entry in sorted(set(listed.entries)))
    return f'{{"model": {json.dumps(listed.model)}, "{_KEY}": [\n{lines}\n]}}\n'.encode()


def parse(data: bytes, file: str) -> SendList:
    try:
        stored = json.loads(data)
        entries = [Entry(str(name), int(number), str(digest)) for name, number, digest in stored[_KEY]]
        return SendList(entries, stored["model"] and str(stored["model"]))
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
        hint = "Delete it, and run `rerun` again to write it anew."
        raise ReccliError("it is not a list as `rerun` writes them", hint, file=file) from None


def read(folder: str | Path) -> SendList:
    """Return the list of an output folder. The results of earlier releases have none."""
    path = Path(folder, NAME)
    with about(str(path)):
        return parse(path.read_bytes(), str(path)) if path.is_file() else SendList([])


def find_folder(path: str) -> Path | None:
    """Return the output folder that a path is, or lies in."""
    start = Path(os.path.abspath(path))
    return next((folder for folder in (start, *start.parents) if os.path.isfile(folder / NAME)), None)


def read_for(path: str) -> list[Entry]:
    """Return the entries whose results belong at a path, which is an output folder or a part of one."""
    folder = find_folder(path)
    if folder is None:
        return []
    part = Path(os.path.abspath(path)).relative_to(folder).as_posix()
    entries = read(folder).entries
    if part == ".":
        return entries
    names = (part, part.removesuffix(new_cassettes.SUFFIX))
    return [entry for entry in entries if entry.file in names or entry.file.startswith(f"{part}/")]


def update(old: Collection[Entry], recorded: Collection[Entry], sample: Iterable[str]) -> list[Entry]:
    """Return the list after a run that could send the `recorded` exchanges, and chose the digests in `sample`.

    What an earlier run meant to send stays listed, at the place that it has now.
    """
    wanted = {entry.digest for entry in old}.union(sample)
    files = {entry.file for entry in recorded}
    of_other_files = [entry for entry in old if entry.file not in files]
    return of_other_files + [entry for entry in recorded if entry.digest in wanted]
