"""Collects all the changes of a command before the first write, then makes them.

New content waits in a temporary file, not in memory.
"""

import os
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from reccli.errors import ReccliError, Refused, os_cause
from reccli.model.changes import Delete, FileChange, Rename, Replace, destination
from reccli.project import save

_SPOOL_IN_MEMORY = 1 << 22


class SpoolFull(ReccliError):
    """The temporary folder is full. This ends the whole command, since no later file could be planned either."""


def carry_out(groups: Iterable[Sequence[FileChange]], *, pretend: bool) -> Iterator[FileChange | ReccliError]:
    """Make the changes, and yield each one as it is made, or the reason why its group was not.

    A refused group does not stop the others.
    """
    plan = Plan()
    for planned in groups:
        try:
            plan.add(planned)
        except Refused as refusal:
            yield refusal
    for group in plan:
        if isinstance(group, ReccliError):
            yield group
            continue
        try:
            if not pretend:
                save.commit(group)
        except ReccliError as error:
            yield error
        else:
            yield from group


def without_content(change: FileChange) -> FileChange:
    """Return a change without its new content, so that it is small enough to keep."""
    if isinstance(change, Delete) or change.content is None:
        return change
    return replace(change, content=b"")


class Plan:
    """The groups of changes that are waiting to be made. Each group is made whole or not at all."""

    def __init__(self) -> None:
        self._groups: list[list[FileChange]] = []
        self._spool = tempfile.SpooledTemporaryFile(_SPOOL_IN_MEMORY)  # noqa: SIM115
        self._places: dict[int, tuple[int, int]] = {}  # where each waiting change's content is
        self._edited: set[str] = set()

    def add(self, group: Sequence[FileChange]) -> None:
        for change in group:
            save.check(change)
        fresh = []
        for change in group:
            real_path = os.path.realpath(change.path)
            if isinstance(change, Replace) and real_path in self._edited:  # reached through a link as well
                continue
            self._edited.add(real_path)
            fresh.append(self._spooled(change))
        if fresh:
            self._groups.append(fresh)

    def _spooled(self, change: FileChange) -> FileChange:
        if isinstance(change, Delete) or change.content is None:
            return change
        waiting = without_content(change)
        try:
            self._places[id(waiting)] = (self._spool.tell(), self._spool.write(change.content))
            self._spool.flush()
        except OSError as error:
            cause = f"cannot write to the temporary folder: {os_cause(error)}"
            raise SpoolFull(cause, "Nothing was changed.", file=change.path) from None
        return waiting

    def _loaded(self, change: FileChange) -> FileChange:
        if isinstance(change, Delete) or change.content is None:
            return change
        start, size = self._places[id(change)]
        self._spool.seek(start)
        return replace(change, content=self._spool.read(size))

    def __iter__(self) -> Iterator[list[FileChange] | ReccliError]:
        """Yield the groups in an order that frees each name before it is needed, then a refusal for each taken name."""
        wanted: Counter[str] = Counter()
        for group in self._groups:
            wanted.update(map(os.path.abspath, filter(None, map(destination, group))))
        contested = {path for path, count in wanted.items() if count > 1}
        occupied = set(filter(os.path.lexists, wanted))

        def is_blocked(change: FileChange) -> bool:
            path = destination(change)
            return path is not None and (os.path.abspath(path) in occupied or os.path.abspath(path) in contested)

        waiting, count = self._groups, None
        while len(waiting) != count:
            count, groups, waiting = len(waiting), waiting, []
            for group in groups:
                if any(map(is_blocked, group)):
                    waiting.append(group)
                    continue
                yield list(map(self._loaded, group))
                for change in group:
                    if isinstance(change, Rename | Delete):
                        occupied.discard(os.path.abspath(change.path))
        for group in waiting:
            yield from map(_why_blocked, filter(is_blocked, group))


def _why_blocked(change: FileChange) -> Refused:
    new_path = destination(change) or ""
    if os.path.lexists(new_path):
        return save.taken(change)
    hint = "They record the same request; remove all but one."
    return Refused(f"another file would also be named {new_path}", hint, file=change.path)
