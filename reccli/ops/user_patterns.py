"""A user's regular expression may backtrack for ever, so it runs against a clock."""

import re
from functools import cache
from typing import Any

from reccli import limits
from reccli.errors import ReccliError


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
