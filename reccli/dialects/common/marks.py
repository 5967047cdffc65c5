"""Tells a reply from other JSON by its keys, for a file that is too damaged to parse."""

import re

_REPLY_MARKS = re.compile(
    rb'"(?:finish_?[rR]eason|stop_?[rR]eason|usageMetadata|chat\.completion(?:\.chunk)?|text_completion)"'
    rb'|"choices": *\[\s*\{\s*"(?:index|delta|message)"'
)


def has_reply_marks(data: bytes) -> bool:
    return bool(_REPLY_MARKS.search(data))
