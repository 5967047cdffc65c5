"""`rekey`: gives a file the name that its request hashes to, unless replay may still ask for its present name."""

from collections.abc import Callable
from dataclasses import dataclass

from reccli.containers.protocol import NameState, Naming
from reccli.errors import Refused
from reccli.model.changes import Rename, fingerprint
from reccli.recording.reading import Recording
from reccli.rewrite import planning


@dataclass(frozen=True)
class Misnamed:
    rename: Rename
    naming: Naming
    test_id: str | None


def find_misnamed(recording: Recording) -> Misnamed | None:
    naming = recording.naming
    if naming is None or naming.state is NameState.RIGHT:
        return None
    rename = Rename(
        recording.file, fingerprint(recording.data), planning.path_beside(recording.file, naming.right_name)
    )
    return Misnamed(rename, naming, recording.test_id)


def why_it_stays(file: Misnamed, is_live: Callable[[str, str | None], bool | None], *, force: bool) -> Refused | None:
    path, state = file.rename.path, file.naming.state
    if state is NameState.UNCONFIRMED:
        return Refused(file.naming.explanation, "Its name may be right, so it stays.", file=path)
    if state is NameState.UNEXPLAINED and is_live(path, file.test_id) is None and not force:
        hint = "If its request was edited, replay still asks for this name. --trace settles that; --force renames it."
        return Refused("its name matches no scheme", hint, file=path)
    return None


def plan(
    found: list[Misnamed], is_live: Callable[[str, str | None], bool | None], *, force: bool
) -> tuple[list[Rename], list[Refused]]:
    """Return the renames, and a refusal for each file that must stay.

    A file that a traced run opened has the right name, whatever its request hashes to.
    """
    renames, refusals = [], []
    for file in found:
        if is_live(file.rename.path, file.test_id):
            continue
        if refusal := why_it_stays(file, is_live, force=force):
            refusals.append(refusal)
        else:
            renames.append(file.rename)
    return renames, refusals
