"""Works out the warnings and suggestions that the user should see before anything is deleted."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from reccli.errors import ReccliError
from reccli.evidence.runs import Runs
from reccli.evidence.source import renames
from reccli.model.changes import Delete
from reccli.plurals import counted
from reccli.project.source_tree import Project, is_test_module
from reccli.prune.gathering import Evidence
from reccli.prune.verdicts import Proof, Verdict


class NotRead(NamedTuple):
    """The recordings that no run read, and that nothing proves unused."""

    beside_read_ones: list[Verdict]
    by_folder: dict[str, list[Verdict]]  # nothing was read in these, which points to tests that were skipped


def group_unread(verdicts: Sequence[Verdict], runs: Runs) -> NotRead:
    unread = NotRead([], {})
    for verdict in verdicts:
        if not verdict.is_unread or not verdict.need:
            continue
        if folder := runs.find_unread_folder(verdict.candidate.path):
            unread.by_folder.setdefault(folder, []).append(verdict)
        else:
            unread.beside_read_ones.append(verdict)
    return unread


def warnings(evidence: Evidence, vanishing_models: Mapping[str, int]) -> list[str]:
    found = [f"{hole}, so the traces prove nothing unused" for hole in evidence.runs.holes]
    for name, trace in evidence.runs.by_name.items():
        found += [f"{name}: {caveat}" for caveat in trace.list_caveats()]
    if evidence.collection:
        found += [f"{flaw}, so collection proves nothing" for flaw in evidence.collection.flaws]
    for model, count in vanishing_models.items():
        found.append(
            f"every recording of {model} looks unused ({counted(count, 'file')}); is its configuration missing?"
        )
    return found


def moved_modules(verdicts: Sequence[Verdict]) -> list[tuple[str, str]]:
    return list(dict.fromkeys(verdict.move for verdict in verdicts if verdict.move))


def renamed_tests(verdicts: Sequence[Verdict], project: Project) -> list[tuple[str, str]]:
    served: set[tuple[Path, str]] = set()
    gone = {}
    for verdict in verdicts:
        if verdict.owner and verdict.proof is Proof.SOURCE:
            gone[verdict.owner.test.function] = verdict.owner
        elif verdict.owner and verdict.owner.test.names:
            served.update((module, verdict.owner.test.names[-1]) for module in verdict.owner.modules)
    return list(filter(None, (renames.successor(owner, project, served) for owner in gone.values())))


def wrong_root(verdicts: Sequence[Verdict], project: Project) -> ReccliError | None:
    """Return an error if so much would be deleted that the project's root is probably wrong.

    That is so if every recording would go, or all but the shared ones while no test is found where theirs should be.
    """
    if not all(verdict.proof for verdict in verdicts) and _has_any_test(verdicts, project):
        return None
    cause = f"every recording of every test would go, which usually means that {project.root} is the wrong root"
    return ReccliError(cause, "Nothing was deleted. If it is right, run `reccli prune --delete --force`.")


def _has_any_test(verdicts: Sequence[Verdict], project: Project) -> bool:
    for verdict in verdicts:
        if verdict.owner is None:
            continue
        if verdict.proof is not Proof.SOURCE:
            return True
        for module in verdict.owner.modules:
            if any(map(is_test_module, project.modules_in(module.parent))):
                return True
    return False


def deletion(verdict: Verdict) -> Delete:
    return Delete(verdict.candidate.path, verdict.candidate.fingerprint)
