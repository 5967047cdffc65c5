"""Plans the part of `adopt` that gives a cassette the name of the test that sends its requests. It rewrites nothing."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from reccli.containers.common import pytest_names
from reccli.evidence.runs import Runs
from reccli.evidence.source import owners, quotes
from reccli.mend.trial import RunResult
from reccli.model.changes import Create, Delete, FileChange, Rename, Replace, fingerprint
from reccli.project import deletable
from reccli.project.paths import relative
from reccli.project.workspace import Workspace
from reccli.recording.reading import Recording
from reccli.requests import other_cassettes
from reccli.requests.explanation import Explanation


@dataclass(frozen=True, eq=False)
class Claim:
    """A test's claim to a cassette of another name."""

    name: str  # of the file that the test looks for, as traces spell it
    path: str
    holder: Recording
    requests: list[Explanation]


@dataclass
class RenamingPlan:
    """The changes are made together or not at all, since cassettes may swap their names."""

    claims: list[Claim] = field(default_factory=list)
    changes: list[FileChange] = field(default_factory=list)
    undoing: list[list[FileChange]] = field(default_factory=list)
    left: list[tuple[Explanation, str]] = field(default_factory=list)


def plan(workspace: Workspace, chosen: Sequence[Explanation], result: RunResult) -> RenamingPlan:
    planned = RenamingPlan()
    wanted = {each.sent.file for each in chosen if each.in_own_cassette}
    everyone = _list_claims(workspace, result.explained)
    planned.claims = [claim for claim in everyone if claim.name in wanted]
    while obstacles := _find_obstacles(workspace, planned.claims, everyone, result.runs):
        planned.left += [(each, why) for claim, why in obstacles.items() for each in claim.requests]
        planned.claims = [claim for claim in planned.claims if claim not in obstacles]

    targets = {claim.path for claim in planned.claims}
    waiting = {claim.holder.file for claim in everyone if claim not in planned.claims}
    takers = Counter(claim.holder.file for claim in planned.claims)
    for claim in planned.claims:
        takers[claim.holder.file] -= 1
        stays = takers[claim.holder.file] or claim.holder.file in targets | waiting
        _add(planned, claim, workspace, moves=not stays and _is_spare(workspace, claim, result.runs))
    return planned


def _list_claims(workspace: Workspace, explained: Sequence[Explanation]) -> list[Claim]:
    claims: dict[str, Claim] = {}
    for each in explained:
        if each.in_own_cassette and each.nearest and (name := each.sent.file):
            claim = Claim(name, relative(workspace.root / name), each.nearest.recording, [])
            claims.setdefault(name, claim).requests.append(each)
    return list(claims.values())


def _find_obstacles(workspace: Workspace, claims: list[Claim], everyone: list[Claim], runs: Runs) -> dict[Claim, str]:
    """Return the reason why each claim that would overwrite something of value must be left."""
    taken = [claim for claim in claims if workspace.project.exists(claim.path)]
    passed_on = {claim.holder.file for claim in claims}
    waiting = {claim.holder.file for claim in everyone if claim not in claims}
    unsafe = deletable.find_obstacles([claim.path for claim in taken], workspace.root, force=False)
    found = {}
    for claim in taken:
        if runs.has_changed(claim.path):
            found[claim] = "its recording has changed since the trace; make a new one"
        elif _is_linked(workspace, claim.path):
            found[claim] = "the cassette that has its name is linked, so another test may read it"
        elif claim.path in passed_on:
            continue
        elif claim.path in waiting:
            found[claim] = "the cassette that has its name belongs to a test that is not being mended"
        elif claim.path in unsafe:
            found[claim] = "git could not give back the cassette that has its name; commit or remove that one first"
    return found


def _is_linked(workspace: Workspace, path: str) -> bool:
    return os.path.islink(path) or workspace.project.resolve(path) in workspace.project.links.values()


def _is_spare(workspace: Workspace, claim: Claim, runs: Runs) -> bool:
    """Tell whether it is proven that no test reads a cassette under its present name."""
    project, path, ownership = workspace.project, claim.holder.file, claim.holder.ownership()
    if not ownership.cassette or runs.opened(path) or runs.was_read(path):
        return False
    owner = owners.find_owner(path, ownership, project)
    if _is_linked(workspace, path) or workspace.settings.is_kept(path, None):
        return False
    target = pytest_names.parse(claim.path)
    if not target or not any(map(target.is_named_after, runs.find_tests(claim.requests[0].sent.test_id))):
        return False  # the project names cassettes by a rule of its own
    if other_cassettes.is_of_same_function(runs.name(path), claim.name):
        is_gone = not any(_may_collect(module, owner, runs) for module in owners.list_possible_modules(owner, project))
    else:
        is_gone = owners.look_up_test(owner, project).is_gone
    return is_gone and not quotes.search(project, quotes.quote_cassette(ownership.cassette))


def _may_collect(module: Path, owner: owners.Owner, runs: Runs) -> bool:
    return not runs.has_collected_all(module) or any(map(owner.is_named_by, runs.endings(module)))


def _add(planned: RenamingPlan, claim: Claim, workspace: Workspace, *, moves: bool) -> None:
    source, data, mark = claim.holder.file, claim.holder.data, fingerprint(claim.holder.data)
    old = workspace.project.read(Path(os.path.abspath(claim.path)))
    if old is None and moves:
        planned.changes.append(Rename(source, mark, claim.path))
        planned.undoing.append([Rename(claim.path, mark, source)])
        return
    if old is None:
        planned.changes.insert(0, Create(source, mark, claim.path, data))
        planned.undoing.append([Delete(claim.path, mark)])
        return
    planned.changes.insert(0, Replace(claim.path, fingerprint(old), data, (f"it is now what {source} was",)))
    if moves:
        planned.changes.append(Delete(source, mark, (f"it is now {claim.path}",)))
        planned.undoing.append([Create(claim.path, mark, source, data)])
    planned.undoing.append([Replace(claim.path, mark, old)])


def find_unconfirmed(planned: RenamingPlan, before: RunResult, after: RunResult) -> list[Claim]:
    """Return the claims that a run of the tests does not bear out. If it broke some other test, all are suspect."""
    unmended = {each.sent.file for each in after.explained}
    wrong = [claim for claim in planned.claims if claim.name in unmended or not after.runs.opened(claim.path)]
    if wrong or not (broken := after.find_broken(before)):
        return wrong
    for claim in planned.claims:
        if not broken.isdisjoint(after.runs.find_tests(claim.requests[0].sent.test_id)):
            wrong.append(claim)
    return wrong or planned.claims
