"""The folder that `rerun` writes to. It lies apart from the recordings, and no write leaves it."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from reccli.errors import NotARecording, ReccliError, about
from reccli.project import find, load, locks, own_files
from reccli.recording.reading import Recording

_ANOTHER = "Give --output a new folder."


class ResultFolder:
    def __init__(self, path: str) -> None:
        self.path = path
        self._real = Path(os.path.realpath(path))

    def check_apart_from(self, paths: Iterable[str]) -> None:
        if os.path.lexists(self.path) and not os.path.isdir(self.path):
            raise ReccliError("it is not a folder", _ANOTHER, file=self.path)
        for path in paths:
            real = Path(os.path.realpath(path))
            if self._real.is_relative_to(real):
                raise ReccliError(
                    f"it is inside {path}, so results would pass for recordings", _ANOTHER, file=self.path
                )
            if real.is_relative_to(self._real):
                raise ReccliError(f"it holds {path}, which must not change", _ANOTHER, file=self.path)

    def load_all(self) -> Iterator[tuple[str, Recording]]:
        """Yield each recording in the folder with its name there. A damaged one is an error."""
        for file in find.files_in(self.path):
            try:
                yield Path(file).relative_to(self.path).as_posix(), load.load(file, named=False)
            except NotARecording:
                continue

    def check_free(self, names: Iterable[str], own: Collection[str]) -> None:
        """Refuse the folder if writing these names would replace a file that is not `own`, or leave the folder."""
        for name in names:
            path = self.locate(name)
            if os.path.lexists(path) and name not in own:
                raise ReccliError("it is not a result of `rerun`", _ANOTHER, file=path)
            if not Path(os.path.realpath(path)).is_relative_to(self._real):
                raise ReccliError("a link leads it out of the output folder", _ANOTHER, file=path)

    def claim(self) -> AbstractContextManager[None]:
        """Make sure that the folder can be written, and by no other run, before any money is spent."""
        with about(self.path):
            os.makedirs(self.path, exist_ok=True)
        if not os.access(self.path, os.W_OK):
            raise ReccliError("it cannot be written", _ANOTHER, file=self.path)
        return locks.claimed(self.path)

    def locate(self, name: str) -> str:
        return os.path.join(self.path, name)

    def write(self, name: str, data: bytes) -> None:
        path = Path(self.locate(name))
        with about(str(path)):
            if path.is_file() and path.read_bytes() == data:
                return
            path.parent.mkdir(parents=True, exist_ok=True)
        own_files.write(str(path), data)


def name_sources(files: Sequence[str], paths: Sequence[str]) -> dict[str, str]:
    """Return each file's path from the nearest folder that holds all that the user named."""
    folders = [path for path in paths if os.path.isdir(path)] + [os.path.dirname(file) for file in files]
    if not folders:
        return {}
    top = os.path.commonpath(list(map(os.path.abspath, folders)))
    return {file: Path(os.path.abspath(file)).relative_to(top).as_posix() for file in files}
