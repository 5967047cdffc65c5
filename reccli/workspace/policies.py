"""Turns the settings that govern a file into the values that operations take."""

import re
from collections.abc import Sequence

from reccli.files.settings import Settings, SettingsFinder
from reccli.ops.masks import Masks
from reccli.ops.secrets.search import Policy


def policy_from(settings: Settings, patterns: Sequence[re.Pattern[str]] = ()) -> Policy:
    """Return what counts as a secret under some settings, with the `patterns` from the command line."""
    return Policy([*patterns, *settings.patterns], settings.redact_headers, settings.allow)


def policy_for_file(settings: SettingsFinder, path: str) -> Policy:
    return policy_from(settings.for_file(path))


def masks_for_file(settings: SettingsFinder, path: str) -> Masks:
    nearest = settings.for_file(path)
    return Masks(nearest.mask_patterns, nearest.mask_paths)


def is_listed_for_normalizing(settings: SettingsFinder, path: str) -> bool:
    nearest = settings.for_file(path)
    return nearest.matches(path, nearest.normalize)
