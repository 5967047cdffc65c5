"""Finds the recordings that keep a body in a file of its own. Such a file is part of them, and no recording itself."""

import os
from collections.abc import Sequence
from contextlib import suppress

from reccli import containers
from reccli.caching import cached_on_owner
from reccli.errors import ReccliError
from reccli.project import find, load
from reccli.project.find import Target
from reccli.project.settings import SettingsFinder
from reccli.recording import reading


class BodyFiles:
    """Knows which recordings name each body file. Recordings are read when one of their bodies is asked about."""

    def __init__(self, settings: SettingsFinder) -> None:
        self._settings = settings

    def find_recordings(self, path: str) -> list[str]:
        """Return the recordings that keep a body in this file. Most files have none."""
        home = self._find_home(os.path.dirname(path))
        if home is None:
            return []
        return self._index(home).get(os.path.normpath(path), [])

    def find_mentions(self, path: str) -> list[str]:
        """Return the files among a body's recordings that have its name in their text, even if they cannot be read."""
        home = self._find_home(os.path.dirname(path))
        name = os.fsencode(os.path.basename(path))
        return [file for file in _list_files(home) if name in load.read_bytes(file)]

    def merge_into_recordings(
        self, targets: Sequence[Target | ReccliError], *, add_recordings: bool
    ) -> list[Target | ReccliError]:
        """Leave out each body whose recording is among the targets.

        With `add_recordings`, any other body is replaced by its recordings, since a hook is told only what changed.
        """
        merged: list[Target | ReccliError] = []
        listed: set[str] | None = None
        for target in targets:
            recordings = self.find_recordings(target.path) if isinstance(target, Target) else []
            if not recordings:
                merged.append(target)
                continue
            listed = listed or {os.path.abspath(each.path) for each in targets if isinstance(each, Target)}
            unlisted = [recording for recording in recordings if os.path.abspath(recording) not in listed]
            if add_recordings:
                merged += [Target(path, named=False) for path in unlisted if not self._settings.is_excluded(path)]
                listed.update(map(os.path.abspath, unlisted))
            elif unlisted == recordings:
                merged.append(target)
        return merged

    @cached_on_owner
    def _find_home(self, folder: str) -> str | None:
        return containers.recordings_for_bodies(folder)

    @cached_on_owner
    def _index(self, home: str) -> dict[str, list[str]]:
        """Return the recordings under `home`, by the path of each body that they name."""
        by_body: dict[str, list[str]] = {}
        for file in _list_files(home):
            with suppress(ReccliError):  # it is reported when it is loaded, and its body then stands alone
                for body in dict.fromkeys(reading.list_body_files(file, load.read_bytes(file, named=False))):
                    by_body.setdefault(body, []).append(file)
        return by_body


def _list_files(home: str | None) -> list[str]:
    if home is None:
        return []
    if os.path.isfile(home):
        return [os.path.normpath(home)]
    return find.files_in(os.path.normpath(home))
