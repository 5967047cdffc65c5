"""All that is known about which recordings are in use."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from reccli.evidence import collection, traces
from reccli.evidence.collection import Collection
from reccli.evidence.project import Project, find_root
from reccli.evidence.traces import Trace
from reccli.files import settings
from reccli.files.settings import Settings


class Evidence(NamedTuple):
    project: Project
    settings: Settings
    collection: Collection | None
    traces: Sequence[Trace]


def gather(
    paths: Sequence[str], commands: Sequence[str], lists: Sequence[str], trace_files: Sequence[str], *, configured: bool
) -> Evidence:
    """With `configured`, the settings' commands run too: leaving a configuration out would condemn its recordings."""
    found, here = settings.load(), Path.cwd()
    root = find_root(here, found)
    spellings = (Path(spell(path)) for path in paths for spell in (os.path.abspath, os.path.realpath))
    if paths and not any(path.is_relative_to(root) for path in spellings):
        first = Path(os.path.realpath(paths[0]))  # another project altogether, with settings of its own
        folder = first if first.is_dir() else first.parent
        found = settings.nearest(folder)
        root = find_root(folder, found)
    runs = [(command, here) for command in commands]
    runs += [(command, found.folder or here) for command in found.collect if configured]
    collected = None
    if runs or lists:
        collected = collection.gather(runs, lists, [here, *here.parents, root])
    return Evidence(Project(root), found, collected, [traces.read(file) for file in trace_files])
