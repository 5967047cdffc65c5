"""The settings nearest to a file, as the values that operations take."""

import re
from collections.abc import Sequence

from reccli.files import settings
from reccli.ops.secrets.search import Policy


def secrets(patterns: Sequence[re.Pattern[str]], path: str) -> Policy:
    return of_settings(settings.for_file(path), patterns)


def of_settings(found: settings.Settings, patterns: Sequence[re.Pattern[str]] = ()) -> Policy:
    return Policy([*patterns, *found.patterns], found.redact_headers, found.allow)


def hook_normalizes(path: str) -> bool:
    nearest = settings.for_file(path)
    return nearest.matches(path, nearest.normalize)
