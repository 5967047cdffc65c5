"""The types of a stored value, and of the keys and indices that lead to one."""

from typing import Any, TypeAlias

Json: TypeAlias = Any
Location: TypeAlias = tuple[str | int, ...]
