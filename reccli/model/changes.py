"""The changes that an operation plans for files. Only the `project` package carries them out."""

import hashlib
from dataclasses import dataclass
from typing import TypeAlias


def fingerprint(data: bytes) -> str:
    """Return a hash of the bytes that a change was planned from. The change is made only if the file still has them."""
    return hashlib.sha256(data).hexdigest()


@dataclass(frozen=True)
class Create:
    path: str  # the file that it is made from, which stays, and lends it its permissions
    fingerprint: str
    new_path: str
    content: bytes
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Replace:
    path: str
    fingerprint: str
    content: bytes
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Rename:
    path: str
    fingerprint: str
    new_path: str
    content: bytes | None = None  # None if only the name changes
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Delete:
    path: str
    fingerprint: str
    notes: tuple[str, ...] = ()


FileChange: TypeAlias = Create | Replace | Rename | Delete


def destination(change: FileChange) -> str | None:
    """Return the new path that a change creates, or None if it creates none."""
    if isinstance(change, Create | Rename):
        return change.new_path
    return None


def content_of(change: FileChange) -> bytes | None:
    if isinstance(change, Delete):
        return None
    return change.content
