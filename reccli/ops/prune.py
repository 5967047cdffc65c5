"""`prune`: a verdict for each recording. Only complete evidence makes one unused; any doubt makes it unknown."""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from reccli.evidence import owners, source, traces, watch
from reccli.evidence.collection import Collection
from reccli.evidence.evidence import Evidence
from reccli.evidence.owners import Candidate, Owner
from reccli.evidence.traces import Trace

NEEDS_TRACE = (
    "a trace in which their tests pass: `reccli trace -o t.json -- pytest`, then `reccli prune --trace t.json`"
)
NEEDS_COLLECTION = "the collected tests: `reccli prune --collect 'pytest'`, once for each configuration"
NEEDS_FRESH_TRACE = "a new trace that runs to its end"
NEEDS_A_PERSON = "nothing that reccli can gather, as no one test answers for them"


class Verdict(NamedTuple):
    candidate: Candidate
    verdict: Literal["used", "unused", "unknown"]
    reason: str
    owner: Owner | None = None
    settled_by: str | None = None
    gone: bool = False  # from the source


def judge(candidates: Sequence[Candidate], evidence: Evidence) -> list[Verdict]:
    linked = {os.path.realpath(found.path) for found in candidates if found.is_link}
    return [_judge(found, evidence, linked) for found in candidates]


def _judge(found: Candidate, evidence: Evidence, linked: set[str]) -> Verdict:
    project, configured = evidence.project, evidence.settings
    if evidence.traces:
        name = traces.name_in(project.root, os.path.realpath(found.path))
    else:
        name = None
    if any(name in trace.opened for trace in evidence.traces):
        return Verdict(found, "used", "a traced run opened it")
    if configured.keep and (
        configured.matches(found.path, configured.keep) or configured.keeps_test(found.ownership.test_id)
    ):
        return Verdict(found, "used", "it matches `keep` in the settings")
    if found.ownership.shared:
        return Verdict(found, "unknown", found.ownership.shared, settled_by=NEEDS_A_PERSON)
    owner = owners.owner(found, project)
    verdict = _by_test(found, name, owner, evidence)._replace(owner=owner)
    if verdict.verdict != "unused":
        return verdict
    if found.is_link or (linked and os.path.realpath(found.path) in linked):
        doubt: str | None = "it is a link, or the target of one, so another test may read it"
    else:
        doubt = owners.borrowed(owner, project, by_rule=verdict.settled_by != NEEDS_TRACE)
    if doubt:
        return Verdict(found, "unknown", doubt, owner, NEEDS_A_PERSON)
    return verdict._replace(settled_by=None)


def _by_test(found: Candidate, name: str | None, owner: Owner, evidence: Evidence) -> Verdict:
    """An unused verdict says in `settled_by` which evidence it rests on."""
    in_source = owners.presence(owner, evidence.project)
    collected = _collected(owner, evidence.collection)
    runs = [(trace, ending) for trace in evidence.traces for ending in _endings(owner, trace, evidence.project.root)]
    if in_source.state == "gone" and not collected.function and not any(ending != _STALE for _, ending in runs):
        return Verdict(found, "unused", in_source.reason, gone=True)
    if not runs and not collected.exact and collected.complete and (collected.function or in_source.state != "there"):
        what = "its test"
        if collected.function:
            what = "these parameters"
        return Verdict(found, "unused", f"no configuration collects {what}", settled_by=NEEDS_COLLECTION)
    if runs:
        return _by_traces(found, name, owner, runs, evidence.project.root)
    if evidence.traces:
        return Verdict(
            found, "unknown", "its test is in no trace", settled_by=NEEDS_TRACE if collected.exact else NEEDS_COLLECTION
        )
    if in_source.state == "unsure" and not collected.exact:
        return Verdict(found, "unknown", in_source.reason, settled_by=NEEDS_COLLECTION)
    if owner.test.parameters and not collected.exact:
        return Verdict(
            found, "unknown", "its test exists, but may have lost these parameters", settled_by=NEEDS_COLLECTION
        )
    return Verdict(found, "unknown", "its test exists, but may not read it", settled_by=NEEDS_TRACE)


class _Collected(NamedTuple):
    exact: bool = False
    function: bool = False  # with whatever parameters
    complete: bool = False  # so that absence means something


def _collected(owner: Owner, collection: Collection | None) -> _Collected:
    if collection is None:
        return _Collected()
    ids = [local for module in owner.modules for local in collection.tests.get(module, ())]
    ids = [
        local
        for local in ids
        if owner.test.names and owner.test.names[-1] in local and owner.is_named_by(local, any_parameters=True)
    ]
    homes = _possible_homes(owner)
    whole = all(
        module in collection.tests and not any(map(module.is_relative_to, collection.partial)) for module in homes
    )
    return _Collected(any(map(owner.is_named_by, ids)), bool(ids), bool(homes) and whole and not collection.flaws)


def _possible_homes(owner: Owner) -> list[Path]:
    if len(owner.modules) == 1:
        return list(owner.modules)
    is_test = filter(source.is_test_module, owner.modules)
    return [module for module in is_test if source.presence(module, owner.test.names, nested=True).state != "gone"]


_STALE = "stale"


def _endings(owner: Owner, trace: Trace, root: Path) -> Iterable[str]:
    for module in owner.modules:
        if traced := trace.modules.get(traces.name_in(root, module) or ""):
            named = (local for local in traced.tests if owner.test.names and owner.test.names[-1] in local)
            is_current = traced.digest == _digest(module)
            yield from (traced.tests[local] if is_current else _STALE for local in named if owner.is_named_by(local))


@cache
def _digest(file: Path | str) -> str | None:
    if os.path.isfile(file):
        return traces.digest(Path(file).read_bytes())
    return None


def _by_traces(found: Candidate, name: str | None, owner: Owner, runs: list[tuple[Trace, str]], root: Path) -> Verdict:
    def unknown(reason: str, needs: str = NEEDS_FRESH_TRACE) -> Verdict:
        return Verdict(found, "unknown", reason, settled_by=needs)

    ran = [(trace, ending) for trace, ending in runs if ending != watch.NOT_RUN]
    if flaw := next((flaw for trace, _ in ran for flaw in trace.flaws), None):
        return unknown(f"a trace of its test proves nothing: {flaw}")
    if any(ending == _STALE for _, ending in ran):
        return unknown("its test's file changed since the trace")
    if any(ending == watch.FAILED for _, ending in ran):
        return unknown("its test failed", NEEDS_TRACE)
    if not ran or not _passed_everywhere(owner, [trace for trace, _ in ran], root):
        return unknown("its test was skipped, deselected or not reached", NEEDS_TRACE)
    if any(trace.recordings.get(name or "") != _digest(found.path) for trace, _ in ran):
        return unknown("it is new or changed since the trace")
    return Verdict(found, "unused", "its test passed without opening it", settled_by=NEEDS_TRACE)


def _passed_everywhere(owner: Owner, runs: list[Trace], root: Path) -> bool:
    """Several tests can share a cassette's name: in two modules, or with parameters that differ in punctuation."""
    for module in _possible_homes(owner):
        endings: dict[str, list[str]] = {}
        for trace in runs:
            traced = trace.modules.get(traces.name_in(root, module) or "")
            for local, ending in traced.tests.items() if traced else ():
                if owner.test.names[-1] in local and owner.is_named_by(local):
                    endings.setdefault(local, []).append(ending)
        if not endings or any(watch.worst(each) != watch.PASSED for each in endings.values()):
            return False
    return True


def renames(verdicts: Sequence[Verdict]) -> list[tuple[str, str]]:
    """Tests that are gone, each with a test that has no recording and looks like its successor."""
    owned = [(verdict.owner, verdict.gone) for verdict in verdicts if verdict.owner and verdict.owner.modules]
    served = {
        (module, owner.test.names[-1])
        for owner, gone in owned
        if not gone and owner.test.names
        for module in owner.modules
    }
    found = {}
    for owner in {owner.test.function: owner for owner, gone in owned if gone}.values():
        files = [module for module in owner.modules if module.exists()] or source.modules_in(owner.modules[0].parent)
        free = {names: file for file in files for names in source.tests_in(file) if (file, names[-1]) not in served}
        if new := source.likeliest(owner.test.names, list(free)):
            file = Path(owner.test.file).with_name(free[new].name).as_posix()
            if owner.test.file.endswith("*.py"):
                old_file = file
            else:
                old_file = owner.test.file
            found[f"{old_file}::{'::'.join(owner.test.names)}"] = f"{file}::{'::'.join(new)}"
    return list(found.items())


def looks_like_a_wrong_root(verdicts: Sequence[Verdict]) -> bool:
    """Every recording would go; or all but the shared ones, with no test to be found where theirs should be."""
    if all(verdict.verdict == "unused" for verdict in verdicts):
        return True
    owned = [(verdict.gone, verdict.owner.modules) for verdict in verdicts if verdict.owner]
    neighbours = (file for _, modules in owned for module in modules for file in source.modules_in(module.parent))
    return all(gone for gone, _ in owned) and not any(map(source.is_test_module, neighbours))
