"""Where the recorder looks for a file: in `recordings/` beside the test's module, then in a shared folder."""

import os
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

FOLDER = "recordings"

_SHARED = (("common", FOLDER), (FOLDER, "responses"))  # today's, and the only one before October 2025


def own_folder(test_id: str) -> tuple[str, ...]:
    """From the repository's root."""
    return (*PurePosixPath(test_id.partition("::")[0]).parent.parts, FOLDER)


def implied_root(path: str, test_id: str) -> Path | None:
    """The repository's root, if the file is in its test's own folder."""
    parts, own = Path(os.path.abspath(path)).parent.parts, own_folder(test_id)
    return Path(*parts[: -len(own)]) if parts[-len(own) :] == own else None


def is_reachable(path: str, test_id: str | None, shared_folders: Sequence[Path]) -> bool:
    folder = Path(os.path.abspath(path)).parent
    if folder.parts[-2:] in _SHARED or any(shared in (folder, folder.parent) for shared in shared_folders):
        return True
    return test_id is not None and implied_root(path, test_id) is not None
