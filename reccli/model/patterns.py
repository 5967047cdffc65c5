"""Regular expressions that the user gives, in an option or in the settings."""

import re

from reccli.errors import ReccliError


def compile_pattern(pattern: str, flags: int = 0) -> re.Pattern[str]:
    try:
        return re.compile(pattern, flags)
    except re.error as error:
        cause = f"bad regular expression: {error.msg} at position {error.pos}"
        raise ReccliError(cause, "Put a backslash before characters like ( and [.") from None
