"""All that a command will change, worked out before the first write. New content waits in a spool, not in memory."""

import os
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence

from reccli.errors import ReccliError, Refused, os_cause
from reccli.files import save
from reccli.files.save import Change

_SPOOL_IN_MEMORY = 1 << 22


class Plan:
    """Groups of changes. Each group is made whole or not at all."""

    def __init__(self) -> None:
        self._groups: list[list[Change]] = []
        self._spool = tempfile.SpooledTemporaryFile(_SPOOL_IN_MEMORY)  # noqa: SIM115
        self._places: dict[str, tuple[int, int]] = {}
        self._edited: set[str] = set()

    def add(self, group: Sequence[Change]) -> None:
        for change in group:
            save.check(change)
        # A file that is reached both directly and through a link is edited once.
        fresh = [change for change in group if change.new_path or os.path.realpath(change.path) not in self._edited]
        self._edited.update(os.path.realpath(change.path) for change in fresh)
        if fresh:
            self._groups.append([self._spooled(change) for change in fresh])

    def _spooled(self, change: Change) -> Change:
        if change.content is None:
            return change
        try:
            self._places[change.path] = (self._spool.tell(), self._spool.write(change.content))
            self._spool.flush()
        except OSError as error:
            cause = f"cannot write to the temporary folder: {os_cause(error)}"
            raise SpoolFull(cause, "Nothing was changed.", file=change.path) from None
        return change._replace(content=b"")

    def _loaded(self, change: Change) -> Change:
        if change.content is None:
            return change
        start, size = self._places[change.path]
        self._spool.seek(start)
        return change._replace(content=self._spool.read(size))

    def __iter__(self) -> Iterator[list[Change] | ReccliError]:
        """The groups in an order that frees each name before it is needed, and a refusal for each taken name."""
        wanted = Counter(os.path.abspath(c.new_path) for group in self._groups for c in group if c.new_path)
        occupied = {path for path in wanted if os.path.lexists(path)}

        def is_blocked(change: Change) -> bool:
            path = change.new_path and os.path.abspath(change.new_path)
            return bool(path and (path in occupied or wanted[path] > 1))

        waiting, count = self._groups, None
        while len(waiting) != count:
            count, groups, waiting = len(waiting), waiting, []
            for group in groups:
                if any(map(is_blocked, group)):
                    waiting.append(group)
                    continue
                yield [self._loaded(change) for change in group]
                occupied -= {os.path.abspath(change.path) for change in group if change.new_path and not change.copy}
        for change in filter(is_blocked, (change for group in waiting for change in group)):
            if os.path.lexists(change.new_path or ""):
                yield save.taken(change)
            else:
                hint = "They record the same request; remove all but one."
                yield Refused(f"another file would also be named {change.new_path}", hint, file=change.path)


class SpoolFull(ReccliError):
    """Ends the whole command, since no later file could be planned either."""
