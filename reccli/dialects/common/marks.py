"""The words by which a reply can be told from other JSON when it is too damaged to parse."""

import re

_REPLY_MARKS = re.compile(
    rb'"(?:finish_?[rR]eason|stop_?[rR]eason|usageMetadata|chat\.completion(?:\.chunk)?|text_completion)"'
    rb'|"choices": *\[\s*\{\s*"(?:index|delta|message)"'
)


def has_reply_marks(data: bytes) -> bool:
    return bool(_REPLY_MARKS.search(data))
