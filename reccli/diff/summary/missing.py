"""Finds the prompts for which `rerun` meant to get a result, and has none."""

from collections.abc import Iterable

from reccli.diff.pairing.by_files import list_path_endings
from reccli.live.send_list import Entry
from reccli.model import Exchange


class AwaitedResults:
    """The entries of one side's list that no result has answered so far."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._digests = {(entry.file, entry.exchange): entry.digest for entry in entries}

    def is_outdated(self, result: Exchange) -> bool:
        """Tell whether a result answers an earlier form of a request that is still awaited."""
        if result.origin is None:
            return False
        digest = self._digests.get((result.origin.file, result.origin.exchange), "")
        return len(digest) == len(result.origin.digest) and digest != result.origin.digest  # old digests are shorter

    def tick_off(self, result: Exchange) -> None:
        if result.origin:
            self._digests.pop((result.origin.file, result.origin.exchange), None)

    def claim(self, unpaired: Exchange) -> str | None:
        """Return the digest of the entry that names an exchange of the other side, if any. An entry serves once."""
        if unpaired.origin:
            return self._digests.pop((unpaired.origin.file, unpaired.origin.exchange), None)
        for name in list_path_endings(unpaired.file):
            if digest := self._digests.pop((name, unpaired.number), None):
                return digest
        return None
