"""Keeps track of adoptions that are on disk, but that no run of the tests has confirmed yet."""

from collections.abc import Collection, Sequence

from reccli import signals
from reccli.mend import storing, trial
from reccli.mend.storing import Adoption, Storage
from reccli.model.changes import destination
from reccli.plurals import counted
from reccli.project.workspace import Workspace


class UnconfirmedAdoptions:
    """Each step holds signals back, so that an interrupt can take back exactly what was stored."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.storages: list[Storage] = []
        self.stuck: list[Adoption] = []  # their recordings could not be restored

    @property
    def adoptions(self) -> list[Adoption]:
        return [adoption for storage in self.storages for adoption in storage.adoptions]

    def store(self, group: Sequence[Storage]) -> bool:
        """Make the changes of one test, and tell whether that worked."""
        changes = [change for storage in group for change in storage.changes]
        with signals.held_back():
            if not self._workspace.apply([changes], is_final=False):
                return False
            self.storages += group
        return True

    def take_back(self, wrong: Collection[Adoption]) -> None:
        """Restore the recordings that hold some adoptions, and store their other adoptions again."""
        for storage in self.storages[::-1]:
            right = [adoption for adoption in storage.adoptions if adoption not in wrong]
            if len(right) == len(storage.adoptions):
                continue
            with signals.held_back():
                self.storages.remove(storage)
                is_restored = self._workspace.apply([trial.plan_undoing(storage)], is_final=False)
                if not is_restored:
                    self.stuck += storage.adoptions
                    file = destination(storage.changes[0]) or storage.recording.file
                    self._workspace.reporter.warn(f"{file}: not restored, so it may hold an unconfirmed request")
            if right and is_restored:
                self.store(storing.plan_storage(right))

    def take_all_back(self) -> None:
        """Take back whatever is still on trial, and say what came of that."""
        note = self._workspace.reporter.note
        with signals.held_back():
            unconfirmed = set(self.adoptions)
            self.take_back(unconfirmed)
            if undone := unconfirmed.difference(self.stuck):
                note(f"{counted(len(undone), 'adoption was', 'adoptions were')} not confirmed, and so taken back")

    def keep(self) -> list[Storage]:
        with signals.held_back():
            kept, self.storages = self.storages, []
            self._workspace.follow_renames([change for storage in kept for change in storage.changes])
        return kept
