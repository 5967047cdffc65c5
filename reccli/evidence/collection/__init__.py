"""Evidence from collection: the test ids that pytest collects, over all of a project's configurations."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from reccli.errors import about
from reccli.evidence import watch
from reccli.evidence.processes import Output
from reccli.evidence.watch import Flaw
from reccli.model.node_ids import NodeId
from reccli.project import load
from reccli.wire import encoding

_ID = re.compile(r"^[^\s:][^:\n]*\.py::\w[^\n]*?(?=\s*$)", re.MULTILINE)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_TROUBLE = re.compile(
    r"^(?:ERROR |!+ Interrupted|run-last-failure|[^:\n]*\b\d+ (?:errors?|deselected)\b)", re.MULTILINE
)
_NO_PARAMETERS = "NOTSET"  # pytest's id for a test whose list of parameters is empty


@dataclass
class Collection:
    tests: dict[Path, set[str]] = field(default_factory=dict)  # by module: the ids within it
    partial: set[Path] = field(default_factory=set)  # modules and folders that some configuration did not take whole
    flaws: list[str] = field(default_factory=list)  # with any, one configuration's tests are unknown

    def is_whole(self, module: Path) -> bool:
        """Tell whether a module was collected completely, so that a test missing from the collection does not exist."""
        return not self.flaws and module in self.tests and not any(map(module.is_relative_to, self.partial))

    def add_command(self, command: str, folder: Path, roots: Sequence[Path]) -> None:
        options = f"{os.environ.get('PYTEST_ADDOPTS', '')} --collect-only"
        observed = watch.watch(command, Output.CAPTURED, folder=folder, extra={"PYTEST_ADDOPTS": options})
        if observed.status or Flaw.COLLECTION_FAILED in observed.flaws:
            last_line = observed.output.strip().rpartition("\n")[2].strip("= ")
            self.flaws.append(f"`{command}` failed with status {observed.status} ({last_line or 'no output'})")
        elif observed.has_failed:
            self.flaws.append(f"a pytest in `{command}` failed")
        elif not observed.sessions:  # the probe did not reach pytest, as under tox or in a container
            self._add_listed(observed.output, f"`{command}`", [folder, *roots])
        elif not observed.tests:
            self.flaws.append(f"`{command}` collected no test")
        elif Flaw.NARROWED in observed.flaws:
            self.flaws.append(f"`{command}` collects only the tests that failed last time")
        for module, tests in observed.tests.items():
            self.tests.setdefault(module, set()).update(tests)
        self.partial.update(observed.partial)

    def add_list(self, file: str, roots: Sequence[Path]) -> None:
        with about(file):
            data = encoding.plain(load.read_bytes(file))
        self._add_listed(data.decode("utf-8", "replace"), file, roots)

    def _add_listed(self, text: str, source: str, roots: Sequence[Path]) -> None:
        """Add the test ids in the output of `pytest --collect-only -q`.

        Each id is taken to start at one of the `roots`.
        """
        text = "\n".join(line.strip() for line in _COLOUR.sub("", text).split("\n"))
        ids = [line for line in _ID.findall(text) if not line.startswith(("ERROR ", "FAILED "))]
        tests = [NodeId.parse(line) for line in ids]
        if not tests:
            self.flaws.append(f"{source} lists no test id")
        elif _TROUBLE.search(text):
            self.flaws.append(f"{source} reports errors or deselected tests")
        elif any("\N{REPLACEMENT CHARACTER}" in line for line in ids):  # that test's recordings would look unused
            self.flaws.append(f"{source} has a test id that is not UTF-8")
        for test in tests:
            root = next((root for root in roots if (root / test.file).exists()), roots[0])
            module = Path(os.path.realpath(root / test.file))
            self.tests.setdefault(module, set()).add(test.local)
            if _NO_PARAMETERS in test.parameters:
                self.partial.add(module)
