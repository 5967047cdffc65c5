"""What an operation would do to files. Operations plan these, and only `files` carries them out."""

import hashlib
from dataclasses import dataclass
from typing import TypeAlias


def fingerprint(data: bytes) -> str:
    """Of the bytes that a change was worked out from. It is made only while the file still has them."""
    return hashlib.blake2b(data, digest_size=32).hexdigest()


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
    """The name that a change needs free."""
    if isinstance(change, Create | Rename):
        return change.new_path
    return None


def content_of(change: FileChange) -> bytes | None:
    if isinstance(change, Delete):
        return None
    return change.content
