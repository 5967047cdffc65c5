"""Compiles and runs the regular expressions that the user gives.

One may backtrack for ever, so each runs against a clock.
"""

import re
from functools import cache
from typing import Any

from reccli import limits
from reccli.errors import ReccliError


def compile_pattern(pattern: str, flags: int = 0) -> re.Pattern[str]:
    try:
        return re.compile(pattern, flags)
    except re.error as error:
        cause = f"bad regular expression: {error}"
        raise ReccliError(cause, "Put a backslash before characters like ( and [.") from None


def spans(pattern: re.Pattern[str], text: str) -> list[tuple[int, int]]:
    try:
        return [match.span() for match in _timed(pattern).finditer(text, timeout=limits.PATTERN_SECONDS)]
    except TimeoutError:
        cause = f"a pattern took more than {limits.PATTERN_SECONDS} seconds on one text"
        raise ReccliError(cause, "Take repeats such as (a|aa)+ out of it.") from None


@cache
def _timed(pattern: re.Pattern[str]) -> Any:
    import regex

    return regex.compile(pattern.pattern, pattern.flags & (re.IGNORECASE | re.MULTILINE))
