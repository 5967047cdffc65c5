"""Stored values, and the way to one."""

from typing import Any, TypeAlias

Json: TypeAlias = Any
Location: TypeAlias = tuple[str | int, ...]
