"""The folders in which the recorder looks for a file: `recordings/` beside the test's module, then a shared folder."""

import os
import posixpath
from collections.abc import Sequence

FOLDER = "recordings"

_SHARED = [["common", FOLDER], [FOLDER, "responses"]]  # today's, and the only one before October 2025


def own_folder(test_id: str) -> list[str]:
    """Return the steps from the repository's root to the folder of a test's recordings."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(test_id.partition("::")[0]), FOLDER)).split("/")


def _folder_of(path: str) -> list[str]:
    return os.path.dirname(os.path.abspath(path)).split(os.sep)


def implied_root(path: str, test_id: str) -> str | None:
    """Return the repository's root, if the file is in its test's own folder."""
    folder, own = _folder_of(path), own_folder(test_id)
    if folder[-len(own) :] != own:
        return None
    return os.sep.join(folder[: -len(own)]) or os.sep


def is_reachable(path: str, test_id: str | None, shared_folders: Sequence[str]) -> bool:
    folder = os.path.dirname(os.path.abspath(path))
    if _folder_of(path)[-2:] in _SHARED or folder in shared_folders or os.path.dirname(folder) in shared_folders:
        return True
    return test_id is not None and implied_root(path, test_id) is not None


def after_move(path: str, old_test: str, new_test: str) -> str:
    """Return the folder that a file belongs in once its test is renamed. A file in a shared folder stays there."""
    root = implied_root(path, old_test)
    if root is None or own_folder(old_test) == own_folder(new_test):
        return os.path.dirname(path)
    return os.path.relpath(os.path.join(root, *own_folder(new_test)))
