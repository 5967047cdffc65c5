"""`check`: what is broken, cut short, misnamed, misplaced or secret."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from reccli.containers.llama_stack import folders, keys
from reccli.ops.edit import normalize, redact
from reccli.ops.edit.changes import is_llama_stack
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
    shared_folders: Sequence[Path] = ()


def findings(checks: Checks, recording: Recording) -> list[Finding]:
    found = list(_problems(recording)) if checks.codes & set(_PROBLEM_CODES.values()) else []
    for code, check in _CHECKS.items():
        if code in checks.codes and (message := check(checks, recording)):
            found.append(Finding(recording.file, code, message))
    return [finding for finding in found if finding.code in checks.codes]


def _problems(recording: Recording) -> Iterator[Finding]:
    for exchange in recording.exchanges:
        number = exchange.number if len(recording.located) > 1 else None
        firsts = {_PROBLEM_CODES.get(problem.code): problem.message for problem in reversed(exchange.problems)}
        yield from (Finding(exchange.file, code, message, number) for code, message in firsts.items() if code)


def _key_mismatch(_: Checks, recording: Recording) -> str | None:
    path = recording.file
    if not is_llama_stack(recording) or keys.is_named_right(path, document := recording.documents[0]):
        return None
    if schemes := keys.schemes_matching(path, document):
        older = f"v{schemes[0]}, replaced on {keys.SINCE[schemes[0] + 1]}"
        return f"the name is the key under an older scheme ({older}); `reccli rekey` renames it"
    if gap := keys.unstored_part(path, document):
        return f"the name cannot be confirmed: its key covers {gap}, which the file does not store"
    key = keys.key(document, keys.scheme_for(path))[: keys.SHORT]
    return f"the name matches no scheme; its request's key starts {key}, and `reccli rekey` renames it"


def _unreachable(checks: Checks, recording: Recording) -> str | None:
    test_id = recording.stored_file.exchanges[0].test_id if is_llama_stack(recording) else None
    if not is_llama_stack(recording) or folders.is_reachable(recording.file, test_id, checks.shared_folders):
        return None
    if test_id:
        return f"its test looks only in {'/'.join(folders.own_folder(test_id))} and the shared folder"
    return "it names no test, so only a shared folder is searched for it; if this is one, list it in `shared-folders`"


def _not_normalized(_: Checks, recording: Recording) -> str | None:
    return None if normalize.is_normal(recording) else "ids or times are not stable; run `reccli normalize`"


def _credential(checks: Checks, recording: Recording) -> str | None:
    places = redact.find(checks.patterns, recording).places
    return f"a secret is in {redact.describe(places)}; run `reccli redact`" if places else None


_CHECKS = {
    "key-mismatch": _key_mismatch,
    "unreachable": _unreachable,
    "not-normalized": _not_normalized,
    "credential": _credential,
}
