"""The settings nearest to a file, as the values that operations take."""

import re
from collections.abc import Sequence

from reccli.files import settings
from reccli.ops.secrets.search import Policy


def secrets(patterns: Sequence[re.Pattern[str]], path: str) -> Policy:
    nearest = settings.for_file(path)
    return Policy([*patterns, *nearest.patterns], nearest.redact_headers, nearest.allow)


def hook_normalizes(path: str) -> bool:
    nearest = settings.for_file(path)
    return nearest.matches(path, nearest.normalize)
