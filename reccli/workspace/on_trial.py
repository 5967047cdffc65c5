"""Keeps track of adoptions that are on disk, but that no run of the tests has confirmed yet."""

from collections.abc import Collection, Sequence

from reccli import signals
from reccli.ops.requests import storing, trial
from reccli.ops.requests.storing import Adoption, Storage
from reccli.workspace import Workspace


class OnTrial:
    """Each step holds signals back, so that an interrupt can take back exactly what was stored."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.storages: list[Storage] = []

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
            if right and is_restored:
                self.store(storing.plan_storage(right))

    def take_all_back(self) -> None:
        with signals.held_back():
            self.take_back(set(self.adoptions))

    def keep(self) -> list[Storage]:
        with signals.held_back():
            kept, self.storages = self.storages, []
            self._workspace.follow_renames([change for storage in kept for change in storage.changes])
        return kept
