"""`check`: finds recordings that are broken, cut short, misnamed, misplaced or secret.

Advice is given only where it would work.
"""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from reccli import containers
from reccli.containers.protocol import NameState
from reccli.errors import Damaged, ReccliError, Unread
from reccli.meaning import normalize
from reccli.model.findings import Finding
from reccli.recording import replay
from reccli.recording.reading import Recording
from reccli.rewrite import planning
from reccli.secrets import occurrences, redaction
from reccli.secrets.clues import Kind
from reccli.secrets.occurrences import Occurrence
from reccli.secrets.search import Policy

# These are only warnings until the user selects them, so that an upgrade fails nobody's build.
_WARNING_CODES = ("unauthorized", "bad-arguments")
CODES = (
    *("unreadable", "cut-short", "inconsistent", "key-mismatch", "unreachable", "not-normalized", "credential"),
    *_WARNING_CODES,
)

_PROBLEM_CODES = {
    "cut-short": "cut-short",
    "unreadable-event": "unreadable",
    "bad-framing": "unreadable",
    "disagrees": "inconsistent",
    "bad-arguments": "bad-arguments",
}
_REFUSED_STATUSES = (401, 403)
_BY_HAND = "remove it by hand"
_KEY_DIGITS = 12

_GRAVITY = ("secret", "unreadable", "cut-short", "inconsistent", "unreachable", "key-mismatch", "account", "cookie")


@dataclass(frozen=True)
class Checks:
    """The checks to run on one file."""

    codes: frozenset[str]
    policy: Policy = field(default_factory=Policy)
    shared_folders: Sequence[str] = ()
    normalizes_cassettes: bool = True
    selected: frozenset[str] = frozenset()  # the codes that the user named


class FileReport(NamedTuple):
    file: str
    findings: list[Finding]
    test_id: str | None = None
    unstable: Sequence[str] = ()  # the values that `normalize` would change, where the project's code may quote them


def codes(given: Sequence[str]) -> frozenset[str]:
    found: set[str] = set()
    for listed in given:
        found.update(map(str.strip, listed.split(",")))
    if unknown := sorted(found - set(CODES)):
        raise ReccliError(f"there is no code `{unknown[0]}`", f"The codes are: {', '.join(CODES)}.")
    return frozenset(found)


def examine(checks: Checks, recording: Recording) -> FileReport:
    found: list[Finding] = []
    unstable: Sequence[str] = ()
    if not checks.codes.isdisjoint(_PROBLEM_CODES.values()):
        found += _problems(recording)
    if "unauthorized" in checks.codes:
        found += _unauthorized(recording)
    if "key-mismatch" in checks.codes:
        found += _key_mismatch(recording)
    if "unreachable" in checks.codes:
        found += _unreachable(checks, recording)
    if "not-normalized" in checks.codes and not recording.stored.read_only:
        is_normal, unstable = normalize.survey(recording, is_asked_for=checks.normalizes_cassettes)
        if not is_normal:
            message = "ids or times are not stable; run `reccli normalize`"
            found.append(Finding(recording.file, "not-normalized", message))
    if "credential" in checks.codes:
        redactor = redaction.Redactor(checks.policy, recording)
        found += _credentials(recording.file, redactor.find(recording), partial(_advise, recording, redactor))
    return FileReport(recording.file, _graded(checks, found), recording.test_id, unstable)


def _graded(checks: Checks, found: Iterable[Finding]) -> list[Finding]:
    """Return the findings that were asked for, with those marked that are only warnings."""
    graded = []
    for finding in found:
        is_mild = finding.code in _WARNING_CODES or finding.group is Kind.ADDRESS
        if finding.code in checks.codes:
            graded.append(replace(finding, is_warning=is_mild and finding.code not in checks.selected))
    return graded


def examine_damaged(checks: Checks, error: Damaged) -> FileReport:
    finding = Finding(error.file or "", "unreadable", error.explanation, line=error.line)
    return FileReport(finding.file, [finding] if finding.code in checks.codes else [])


def examine_unread(checks: Checks, file: Unread) -> FileReport:
    path = file.file or ""
    if "credential" not in checks.codes:
        return FileReport(path, [])
    found = _credentials(path, occurrences.find_in_unread(checks.policy, file), lambda _: _BY_HAND)
    return FileReport(path, _graded(checks, found))


def _problems(recording: Recording) -> Iterator[Finding]:
    for located in recording.located:
        number = located.exchange.number if len(recording.located) > 1 else None
        firsts: dict[str, str] = {}
        for problem in located.exchange.problems:
            if problem.code in _PROBLEM_CODES:
                firsts.setdefault(_PROBLEM_CODES[problem.code], problem.message)
        if trouble := replay.find_replay_problem(recording, located):
            firsts.setdefault("inconsistent", trouble)
        for code, message in firsts.items():
            yield Finding(recording.file, code, message, number)


def _unauthorized(recording: Recording) -> Iterator[Finding]:
    for exchange in recording.exchanges:
        status = exchange.status or (exchange.error and exchange.error.status)
        if status in _REFUSED_STATUSES or exchange.has_wrong_key:
            number = exchange.number if len(recording.located) > 1 else None
            message = f"the server refused the request with {status}; record it again with a key that works"
            yield Finding(recording.file, "unauthorized", message, number)


def _unreachable(checks: Checks, recording: Recording) -> Iterator[Finding]:
    if why := recording.container.file_naming.why_unreachable(recording.file, recording.stored, checks.shared_folders):
        yield Finding(recording.file, "unreachable", why)


def _key_mismatch(recording: Recording) -> Iterator[Finding]:
    naming = recording.naming
    if naming and naming.state is not NameState.RIGHT:
        right_name = planning.path_beside(recording.file, naming.right_name)
        yield Finding(recording.file, "key-mismatch", naming.explanation, group=naming.state, right_name=right_name)


def _credentials(
    file: str, found: Sequence[Occurrence], advise: Callable[[Sequence[Occurrence]], str]
) -> Iterator[Finding]:
    for kind in Kind:
        if of_the_kind := [occurrence for occurrence in found if occurrence.kind is kind]:
            message = f"{kind.noun} is in {occurrences.name_places(of_the_kind)}; {advise(of_the_kind)}"
            marks = frozenset(occurrences.mark(occurrence.value) for occurrence in of_the_kind)
            reported_as = Kind.ACCOUNT if kind is Kind.ADDRESS else kind
            yield Finding(file, "credential", message, kind=reported_as.value, group=kind, marks=marks)


def _advise(recording: Recording, redactor: redaction.Redactor, found: Sequence[Occurrence]) -> str:
    if not all(redactor.is_wanted(occurrence.kind, occurrence.value) for occurrence in found):
        return "replay may match on it, so have the recorder filter it"
    if recording.stored.read_only:
        return _BY_HAND
    return "run `reccli redact`"


def excuse_quoted_values(report: FileReport, is_quoted: Callable[[Sequence[str]], object]) -> FileReport:
    """Drop the `not-normalized` finding if the project's code quotes an unstable value.

    `normalize` would leave such a file alone.
    """
    findings = report.findings
    if report.unstable and is_quoted(report.unstable):
        findings = [finding for finding in findings if finding.code != "not-normalized"]
    return FileReport(report.file, findings, report.test_id)


def conclude(
    reports: Sequence[FileReport], *, exists: Callable[[str], bool], is_live: Callable[[str, str | None], bool | None]
) -> list[Finding]:
    """Return the findings that still hold given the rest of the project, with advice, the gravest first."""
    found, liveness = [], {}
    for report in reports:
        for finding in report.findings:
            if finding.code == "key-mismatch":
                liveness[finding.file] = is_live(report.file, report.test_id)
                if liveness[finding.file]:  # replay finds it by its present name
                    continue
            found.append(finding)

    wanted = Counter(finding.right_name for finding in found if finding.group in _RENAMED_UNASKED)
    for position, finding in enumerate(found):
        if finding.right_name:
            rivals = wanted[finding.right_name] - (finding.group in _RENAMED_UNASKED)
            is_free = not rivals and not exists(finding.right_name)
            found[position] = _with_advice(finding, is_free=is_free, is_dead=liveness[finding.file] is False)
    return sorted(found, key=_gravity)


_RENAMED_UNASKED = (NameState.OUTDATED, NameState.NOT_A_KEY)


def _with_advice(finding: Finding, *, is_free: bool, is_dead: bool) -> Finding:
    if finding.group is NameState.UNCONFIRMED:
        return replace(finding, message=f"the name cannot be confirmed: {finding.message}")
    if not is_free:
        name = os.path.basename(finding.right_name or "")
        other = (containers.key_in_name(name) or name)[:_KEY_DIGITS]
        advice = f"another file records the same request ({other}), so keep one of them"
        return replace(finding, message=f"{finding.message}; {advice}", group="duplicate")
    if is_dead:
        return replace(finding, message=f"{finding.message}; its test passed without it, so `reccli prune` can take it")
    if finding.group is NameState.UNEXPLAINED:
        return replace(finding, message=f"{finding.message}; replay may still ask for this name, which --trace settles")
    return replace(finding, message=f"{finding.message}; `reccli rekey` renames it")


def _gravity(finding: Finding) -> tuple[bool, int]:
    word = finding.kind or finding.code
    return finding.is_warning, _GRAVITY.index(word) if word in _GRAVITY else len(_GRAVITY)
