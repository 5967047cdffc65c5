"""A cache that lives as long as one object, so that what was read from disk is forgotten with that object."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def cached_on_owner(function: Function) -> Function:
    """Cache a function's results on its first argument. `functools.cache` would keep them until the process ends."""
    slot = f"cache of {function.__module__}.{function.__qualname__}"

    @wraps(function)
    def cached(owner: object, *arguments: Any, **keywords: Any) -> Any:
        results = owner.__dict__.setdefault(slot, {})
        key = (*arguments, *keywords.items())
        if key not in results:
            results[key] = function(owner, *arguments, **keywords)
        return results[key]

    return cast(Function, cached)
