"""Turns the settings that govern a file into the values that operations take."""

from reccli.ops.masks import Masks
from reccli.project.settings import SettingsFinder


def masks_for_file(settings: SettingsFinder, path: str) -> Masks:
    nearest = settings.for_file(path)
    return Masks(nearest.mask_patterns, nearest.mask_paths)
