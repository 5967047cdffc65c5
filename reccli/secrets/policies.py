"""Reads from the settings what counts as a secret."""

import re
from collections.abc import Sequence

from reccli.project.settings import Settings, SettingsFinder
from reccli.secrets.search import Policy


def policy_from(settings: Settings, patterns: Sequence[re.Pattern[str]] = ()) -> Policy:
    """Return what counts as a secret under some settings, with the `patterns` from the command line."""
    return Policy([*patterns, *settings.patterns], settings.redact_headers, settings.allow)


def policy_for_file(settings: SettingsFinder, path: str) -> Policy:
    return policy_from(settings.for_file(path))
