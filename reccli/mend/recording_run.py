"""Carries out `why --record`: runs the user's command for the tests that need a new recording, and for no others."""

from collections.abc import Sequence
from dataclasses import dataclass

from reccli.evidence import processes, shell_commands
from reccli.evidence.processes import Output


@dataclass(frozen=True)
class RecordCommand:
    command: str

    def __post_init__(self) -> None:
        shell_commands.check_takes_test_ids(self.command)

    def run(self, test_ids: Sequence[str]) -> int:
        """Return the command's exit status."""
        assert test_ids  # with none, pytest would record the whole suite anew
        # pytest would take these for an option and for a file of arguments.
        arguments = [f"./{test_id}" if test_id.startswith(("-", "@")) else test_id for test_id in test_ids]
        return processes.run(shell_commands.with_arguments(self.command, arguments), Output.SHOWN).status
