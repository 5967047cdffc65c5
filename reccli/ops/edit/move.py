"""`mv`: carry the recordings of a test, a class or a module over to its new name."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from reccli.containers import vcrpy
from reccli.containers.llama_stack import folders, keys
from reccli.errors import ReccliError, Refused
from reccli.evidence import cassettes, source
from reccli.evidence.node_ids import NodeId
from reccli.files import find, load, settings
from reccli.files.save import Change, fingerprint
from reccli.model import Json
from reccli.ops.edit import changes, replace
from reccli.ops.edit.split_text import Finder
from reccli.recording import writing
from reccli.recording.reading import Recording
from reccli.wire.patches import Edit, Put, gather, strings, walk
from reccli.wire.splices import Splice, splice

_DERIVED = re.compile(r"(?<!\d)\d{8,13}(?!\d)")
_MOST_DERIVED_IDS = 10_000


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
        return self.new + rest if is_within else None


def carry(move: Move, recording: Recording) -> list[Change]:
    if changes.is_llama_stack(recording):
        old = recording.stored_file.exchanges[0].test_id
        new = move.applied_to(old) if old else None
        return _llama_stack(recording, old, new) if old and new else []
    cassette = cassettes.parse(recording.file) if recording.stored_file.container == vcrpy.NAME else None
    target = _cassette_path(move, cassette) if cassette else None
    if not target or target == Path(os.path.abspath(recording.file)):
        return []
    return [Change(recording.file, fingerprint(recording.stored), new_path=settings.relative(target))]


def folders_with_shared_calls(moved: Sequence[Change]) -> list[str]:
    """The folders being left in which other tests' tool calls are. Nothing says whether the moved test reads them."""
    leaving = {change.path for change in moved}
    left = {
        os.path.dirname(c.path) for c in moved if c.new_path and os.path.dirname(c.new_path) != os.path.dirname(c.path)
    }
    return [
        folder
        for folder in sorted(left)
        if os.path.basename(folder) == folders.FOLDER and _keeps_a_tool_call(folder, leaving)
    ]


def _keeps_a_tool_call(folder: str, leaving: set[str]) -> bool:
    staying = [
        found for found in find.targets([folder]) if isinstance(found, find.Target) and found.path not in leaving
    ]
    return any(result is True for result in load.each(staying, _is_tool_call))


def _is_tool_call(recording: Recording) -> bool:
    return changes.is_llama_stack(recording) and keys.is_tool_call(recording.documents[0])


def _llama_stack(recording: Recording, old: str, new: str) -> list[Change]:
    path, document = recording.file, recording.documents[0]
    root = folders.implied_root(path, old)
    moves_folder = root is not None and folders.own_folder(old) != folders.own_folder(new)
    folder = (
        settings.relative(root.joinpath(*folders.own_folder(new))) if root and moves_folder else os.path.dirname(path)
    )
    shift = _shifter(old, new)

    def in_strings(document: Json) -> Iterator[Edit]:
        for location, text in strings(document):
            if location in (("test_id",), ("request", "test_id")):
                yield location, Put(new)
            elif splices := shift(text):
                yield location, Put(splice(text, splices))

    replacement = replace.everywhere(recording, shift, in_strings)
    moved = writing.rewrite(recording, replacement.patches)
    notes = replace.dropped_note(replacement.dropped_tokens)
    name, old_name = os.path.basename(path), keys.parse_name(path)
    if schemes := keys.schemes_matching(path, document):
        name = keys.right_name(path, moved.documents[0], schemes[0])
        moved = _with_rec_ids(moved, keys.key(moved.documents[0], schemes[0]))
    elif old_name:
        notes.append("it keeps its name, which did not match its request; if the test still read it, record it again")
    new_path = os.path.join(folder, name)
    # Other tests may make the same tool call, and will go on looking for it here.
    is_shared = moves_folder and keys.is_tool_call(document)
    if is_shared and os.path.lexists(new_path):
        return []
    renamed = os.path.normpath(new_path) != os.path.normpath(path)
    return [
        Change(
            path, fingerprint(recording.stored), moved.stored, new_path if renamed else None, is_shared, tuple(notes)
        )
    ]


def _shifter(old: str, new: str) -> Finder:
    """The server numbers a test's files, vector stores, batches and calls upward from a hash of the test's id."""
    before, after = (int(hashlib.sha256(test_id.encode()).hexdigest(), 16) % 10**12 for test_id in (old, new))

    def shift(text: str) -> list[Splice]:
        found = (match for match in _DERIVED.finditer(text) if 0 < int(match[0]) - before <= _MOST_DERIVED_IDS)
        return [(*match.span(), str(int(match[0]) - before + after)) for match in found]

    return shift


def _with_rec_ids(recording: Recording, key: str) -> Recording:
    edits = (
        (location, Put(f"rec-{key[: keys.SHORT]}"))
        for location, value in walk(recording.documents[0]["response"], ("response",))
        if location[-2:] == ("__data__", "id") and str(value).startswith("rec-")
    )
    return writing.rewrite(recording, {0: gather(edits)})


def _cassette_path(move: Move, cassette: cassettes.Cassette) -> Path | None:
    old, new = NodeId.parse(move.old), NodeId.parse(move.new)
    old_file, new_file = PurePosixPath(old.file), PurePosixPath(new.file)
    depth = len(old_file.parent.parts)
    folder = cassette.test_folder
    if old_file.suffix != ".py":  # a whole folder of tests
        inside = Path(os.path.abspath(old_file))
        return (
            Path(os.path.abspath(new_file), cassette.path.relative_to(inside))
            if folder.is_relative_to(inside)
            else None
        )
    if folder.parts[len(folder.parts) - depth :] != old_file.parent.parts:
        return None
    root = Path(*folder.parts[: len(folder.parts) - depth])
    is_root = root == Path.cwd() or (root / old_file).exists() or (root / new_file).exists()
    renamed = cassettes.renamed(cassette, old, new)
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
    return renamed._replace(test_folder=root / new_file.parent, module=cassette.module and new_file.stem).path
