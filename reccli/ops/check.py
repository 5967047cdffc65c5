"""`check`: what is broken, cut short, misnamed, misplaced or secret."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reccli.containers.protocol import NameState
from reccli.ops.edit import normalize, redact
from reccli.recording.reading import Recording

CODES = ("unreadable", "cut-short", "inconsistent", "key-mismatch", "unreachable", "not-normalized", "credential")

_PROBLEM_CODES = {
    "cut-short": "cut-short",
    "unreadable-event": "unreadable",
    "bad-framing": "unreadable",
    "disagrees": "inconsistent",
}


class Finding(NamedTuple):
    file: str
    code: str
    message: str
    exchange: int | None = None
    line: int | None = None


class Checks(NamedTuple):
    codes: frozenset[str]
    patterns: Sequence[re.Pattern[str]] = ()
    shared_folders: Sequence[str] = ()


def findings(checks: Checks, recording: Recording) -> list[Finding]:
    if checks.codes & set(_PROBLEM_CODES.values()):
        found = list(_problems(recording))
    else:
        found = []
    for code, check in _CHECKS.items():
        if code in checks.codes and (message := check(checks, recording)):
            found.append(Finding(recording.file, code, message))
    return [finding for finding in found if finding.code in checks.codes]


def _problems(recording: Recording) -> Iterator[Finding]:
    for exchange in recording.exchanges:
        if len(recording.located) > 1:
            number = exchange.number
        else:
            number = None
        firsts = {_PROBLEM_CODES.get(problem.code): problem.message for problem in reversed(exchange.problems)}
        yield from (Finding(exchange.file, code, message, number) for code, message in firsts.items() if code)


def _key_mismatch(_: Checks, recording: Recording) -> str | None:
    naming = recording.naming
    if naming is None or naming.state is NameState.RIGHT:
        return None
    if naming.state is NameState.UNCONFIRMED:
        return f"the name cannot be confirmed: {naming.explanation}"
    return f"{naming.explanation}; `reccli rekey` renames it"


def _unreachable(checks: Checks, recording: Recording) -> str | None:
    return recording.container.why_unreachable(recording.file, recording.stored, checks.shared_folders)


def _not_normalized(_: Checks, recording: Recording) -> str | None:
    if normalize.is_normal(recording):
        return None
    return "ids or times are not stable; run `reccli normalize`"


def _credential(checks: Checks, recording: Recording) -> str | None:
    places = redact.find(checks.patterns, recording).places
    if places:
        return f"a secret is in {redact.describe(places)}; run `reccli redact`"
    return None


_CHECKS = {
    "key-mismatch": _key_mismatch,
    "unreachable": _unreachable,
    "not-normalized": _not_normalized,
    "credential": _credential,
}
