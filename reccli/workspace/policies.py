"""Turns the settings that govern a file into the values that operations take."""

import os
import re
from collections.abc import Sequence

from reccli.caching import cached_on_owner
from reccli.ops.masks import Masks
from reccli.ops.secrets.scrubber import Scrubber
from reccli.ops.secrets.search import Policy
from reccli.project.settings import Settings, SettingsFinder


def policy_from(settings: Settings, patterns: Sequence[re.Pattern[str]] = ()) -> Policy:
    """Return what counts as a secret under some settings, with the `patterns` from the command line."""
    return Policy([*patterns, *settings.patterns], settings.redact_headers, settings.allow)


def policy_for_file(settings: SettingsFinder, path: str) -> Policy:
    return policy_from(settings.for_file(path))


@cached_on_owner
def make_scrubber(settings: Settings) -> Scrubber:
    """Return the scrubber for the exchanges of this run."""
    return Scrubber.for_run(policy_from(settings), os.environ)


def masks_for_file(settings: SettingsFinder, path: str) -> Masks:
    nearest = settings.for_file(path)
    return Masks(nearest.mask_patterns, nearest.mask_paths)
