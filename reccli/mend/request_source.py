"""What `why` and `adopt` share: the three ways to name the requests that they work on."""

from collections.abc import Sequence
from dataclasses import dataclass

from reccli.errors import ReccliError
from reccli.mend import misses
from reccli.mend.trial import RunResult
from reccli.output import options
from reccli.project.workspace import Workspace


@dataclass(frozen=True)
class RequestSource:
    commands: Sequence[str]
    traces: Sequence[str]
    request: str | None
    use_baseline: bool

    def __post_init__(self) -> None:
        options.at_most_one(request=self.request, run=self.commands)
        options.at_most_one(request=self.request, trace=self.traces)
        if not (self.commands or self.traces or self.request):
            hint = "Give --run COMMAND to run the tests, --trace FILE from `reccli trace`, or --request FILE."
            raise ReccliError("there are no requests to work on", hint)

    def examine(self, workspace: Workspace) -> RunResult:
        if self.request:
            return misses.examine_request(workspace, self.request)
        return misses.examine_tests(workspace, self.commands, self.traces, use_baseline=self.use_baseline)

    @property
    def arguments(self) -> list[str]:
        """The options that name the same requests again."""
        words = ["--request", self.request] if self.request else []
        for command in self.commands:
            words += ["--run", command]
        for file in self.traces:
            words += ["--trace", file]
        return words if self.use_baseline else [*words, "--no-baseline"]
