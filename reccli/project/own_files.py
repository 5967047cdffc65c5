"""Writes reccli's own files, such as traces and baselines, without overwriting a file of another kind."""

from pathlib import Path

from reccli.errors import ReccliError, about
from reccli.project.find import TEMPORARY_SUFFIX

_HEAD_BYTES = 100


def write(file: str, data: bytes) -> None:
    """Replace a file of reccli's own atomically, so that it is never half written."""
    temporary = Path(file + TEMPORARY_SUFFIX)
    with about(file):
        try:
            temporary.write_bytes(data)
            temporary.replace(file)
        finally:
            temporary.unlink(missing_ok=True)


def reserve(file: str, mark: str, what: str) -> None:
    """Create or empty a file that will be written later, so that a long run does not fail at its end.

    An existing file must have the `mark` of its kind.
    """
    path = Path(file)
    with about(file):
        if is_something_else(path, mark.encode()):
            raise ReccliError(f"it exists and is not {what}", "Give -o another name.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"")


def is_something_else(path: Path, mark: bytes) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        head = stream.read(_HEAD_BYTES)
    return bool(head) and mark not in head.lower()
