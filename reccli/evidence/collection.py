"""The test ids that pytest collects, over all of a project's configurations."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from reccli.errors import about
from reccli.evidence import watch
from reccli.files import load
from reccli.model.node_ids import NodeId
from reccli.wire import encoding, packing

_ID = re.compile(r"^[^\s:][^:\n]*\.py::\w[^\n]*?(?=\s*$)", re.MULTILINE)
_TROUBLE = re.compile(r"^(?:ERROR |!+ Interrupted|[^:\n]*\b\d+ (?:errors?|deselected)\b)", re.MULTILINE)


class Collection(NamedTuple):
    tests: dict[Path, set[str]]  # by module: the ids within it
    partial: set[Path]  # modules that some configuration skipped or took only part of
    flaws: list[str]  # with any, one configuration's tests are unknown, so absence proves nothing


def gather(commands: Sequence[tuple[str, Path]], lists: Sequence[str], roots: Sequence[Path]) -> Collection:
    """Each command comes with the folder to run it in. Listed ids are taken to start at one of the `roots`."""
    collection = Collection({}, set(), [])
    for command, folder in commands:
        options = f"{os.environ.get('PYTEST_ADDOPTS', '')} --collect-only"
        observed = watch.watch(command, capture=True, folder=folder, extra={"PYTEST_ADDOPTS": options})
        if observed.status or "collection failed" in observed.flaws:
            last = "".join(observed.output.strip().splitlines()[-1:]).strip("= ")
            collection.flaws.append(
                f"`{command}` failed with status {observed.status}" + (f" ({last})" if last else "")
            )
        elif not observed.sessions:  # the probe did not reach pytest, as under tox or in a container
            _add_listed(collection, observed.output, f"`{command}`", [folder, *roots])
        elif not observed.tests:
            collection.flaws.append(f"`{command}` collected no test")
        for module, tests in observed.tests.items():
            collection.tests.setdefault(module, set()).update(tests)
        collection.partial.update(observed.partial)
    for file in lists:
        with about(file):
            text = encoding.decode(load.read_bytes(file), packing.UnpackBudget()).data.decode("utf-8", "replace")
        _add_listed(collection, text, file, roots)
    return collection


def _add_listed(collection: Collection, text: str, source: str, roots: Sequence[Path]) -> None:
    tests = [NodeId.parse(line) for line in _ID.findall(text) if not line.startswith(("ERROR ", "FAILED "))]
    if not tests:
        collection.flaws.append(f"{source} lists no test id")
    elif _TROUBLE.search(text):
        collection.flaws.append(f"{source} reports errors or deselected tests")
    for test in tests:
        module = next((root / test.file for root in roots if (root / test.file).exists()), roots[0] / test.file)
        collection.tests.setdefault(Path(os.path.realpath(module)), set()).add(test.local)
