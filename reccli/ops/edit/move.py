"""`mv`: carry the recordings of a test, a class or a module over to its new name."""

import dataclasses
import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from reccli.containers import pytest_names
from reccli.containers.protocol import NameState
from reccli.errors import ReccliError, Refused
from reccli.evidence import source
from reccli.model import Json
from reccli.model.changes import Create, FileChange, Rename, Replace, fingerprint
from reccli.model.node_ids import NodeId
from reccli.ops.edit import replace
from reccli.recording import writing
from reccli.recording.reading import Recording
from reccli.wire.patches import Edit, Put, gather, strings
from reccli.wire.splices import splice


class Move(NamedTuple):
    old: str
    new: str

    @classmethod
    def between(cls, old: str, new: str) -> "Move":
        old, new = (name.removeprefix("./").rstrip("/") for name in (old, new))
        first, second = NodeId.parse(old), NodeId.parse(new)
        if old == new:
            raise ReccliError("the old and the new name are the same")
        if bool(first.names) != bool(second.names) or first.file.endswith(".py") != second.file.endswith(".py"):
            hint = "Give both as pytest does, as in tests/test_a.py::test_old tests/test_a.py::test_new."
            raise ReccliError(f"{old} and {new} are not the same kind of name", hint)
        return cls(old, new)

    def applied_to(self, test_id: str) -> str | None:
        rest = test_id.removeprefix(self.old)
        is_within = test_id.startswith(self.old) and (not rest or rest.startswith(("::", "[", "/")))
        if is_within:
            return self.new + rest
        return None


def carry(move: Move, recording: Recording) -> list[FileChange]:
    if recording.test_id:
        new = move.applied_to(recording.test_id)
        if new:
            return _relocated(recording, recording.test_id, new)
        return []
    cassette = recording.ownership().cassette
    target = None
    if cassette:
        target = _cassette_path(move, cassette)
    if not target or target == Path(os.path.abspath(recording.file)):
        return []
    return [Rename(recording.file, fingerprint(recording.data), os.path.relpath(target))]


def _relocated(recording: Recording, old: str, new: str) -> list[FileChange]:
    path, document, container = recording.file, recording.documents[0], recording.container
    relocation = container.relocation(path, document, old, new)
    if relocation is None:
        return []

    def in_strings(document: Json) -> Iterator[Edit]:
        for location, text in strings(document):
            if splices := relocation.shift_ids(text):
                yield location, Put(splice(text, splices))
        yield from relocation.edits

    replacement = replace.everywhere(recording, relocation.shift_ids, in_strings)
    moved = writing.rewrite(recording, replacement.patches)
    notes = replace.dropped_note(replacement.dropped_tokens)
    name = container.name_after(path, document, moved.documents[0])
    if name:
        moved = writing.rewrite(moved, {0: gather(container.normalize(name, moved.documents[0], ids_only=True))})
    elif recording.naming and recording.naming.state is not NameState.NOT_A_KEY:
        notes.append("it keeps its name, which did not match its request; if the test still read it, record it again")
    new_path = os.path.join(relocation.folder, name or os.path.basename(path))
    if os.path.normpath(new_path) == os.path.normpath(path):
        return [Replace(path, fingerprint(recording.data), moved.data, tuple(notes))]
    if recording.ownership().shared and name == os.path.basename(path):  # other tests will go on looking for it here
        if os.path.lexists(new_path):
            return []
        return [Create(path, fingerprint(recording.data), new_path, moved.data)]
    return [Rename(path, fingerprint(recording.data), new_path, moved.data, tuple(notes))]


def _cassette_path(move: Move, cassette: pytest_names.Cassette) -> Path | None:
    old, new = NodeId.parse(move.old), NodeId.parse(move.new)
    old_file, new_file = PurePosixPath(old.file), PurePosixPath(new.file)
    depth = len(old_file.parent.parts)
    folder = cassette.test_folder
    if old_file.suffix != ".py":  # a whole folder of tests
        inside = Path(os.path.abspath(old_file))
        if folder.is_relative_to(inside):
            return Path(os.path.abspath(new_file), cassette.path.relative_to(inside))
        return None
    if folder.parts[len(folder.parts) - depth :] != old_file.parent.parts:
        return None
    root = Path(*folder.parts[: len(folder.parts) - depth])
    is_root = root == Path.cwd() or (root / old_file).exists() or (root / new_file).exists()
    renamed = pytest_names.renamed(cassette, old, new)
    if not is_root or cassette.module not in (None, old_file.stem) or renamed is None:
        return None
    if cassette.module is None:  # pytest-vcr's names leave the module out
        ours = {root / old_file, root / new_file}
        if not old.names and not any(source.defines(module, cassette.names) for module in ours):
            return None
        others = [
            module
            for module in source.modules_in(folder)
            if module not in ours and source.defines(module, cassette.names)
        ]
        if others and (renamed.stem != cassette.stem or old_file.parent != new_file.parent):
            raise Refused(f"{others[0].name} has a test of the same name, which reads it too", "Copy it by hand.")
    return dataclasses.replace(
        renamed, test_folder=root / new_file.parent, module=cassette.module and new_file.stem
    ).path
