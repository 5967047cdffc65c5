"""Words what `adopt` did, doubted and left."""

from collections.abc import Sequence
from dataclasses import replace

from reccli.mend import why_view
from reccli.mend.storing import Storage
from reccli.mend.trial import Tally
from reccli.model.changes import FileChange
from reccli.plurals import counted
from reccli.requests.explanation import Explanation, Remedy

_NEEDS = {
    Remedy.RECORD: "recording",
    Remedy.CONFIGURE: "another setting of the recorder",
    Remedy.MASK: "a mask",
    Remedy.REPLACE: "`reccli replace`",
    Remedy.ADOPT_PROMPTS: "--prompts",
    Remedy.ADOPT: "adopting",
}


def as_confirmed(storage: Storage) -> list[FileChange]:
    """Return the changes with notes that no longer call them guesses, now that a run has played them."""
    causes = {adoption.note: adoption.reason.cause for adoption in storage.adoptions}
    changes = []
    for change in storage.changes:
        notes = dict.fromkeys(causes.get(note, note) for note in change.notes)
        changes.append(replace(change, notes=tuple(notes)))
    return changes


def describe_guesses(storages: Sequence[Storage]) -> str | None:
    count = sum(adoption.is_guess for storage in storages for adoption in storage.adoptions)
    if not count:
        return None
    guesses = counted(count, "change is a guess at a later turn", "changes are guesses at later turns")
    return f"{guesses}; run the tests again, or let `adopt --run COMMAND` confirm each change"


def describe_doubts(storages: Sequence[Storage]) -> list[str]:
    """Return a line for each thing that was not checked or was forced, with the recordings that it concerns."""
    files: dict[str, dict[str, None]] = {}
    for storage in storages:
        for adoption in storage.adoptions:
            advice = adoption.reason.advice
            doubts = list(advice.doubts)
            if advice.remedy not in (Remedy.ADOPT, Remedy.ADOPT_PROMPTS):
                doubts.append(f"adopted by force, though {advice.reason}")
            for doubt in doubts:
                files.setdefault(doubt, {})[storage.recording.file] = None
    lines = []
    for doubt, (first, *others) in files.items():
        lines.append(f"{first} and {len(others):,} more: {doubt}" if others else f"{first}: {doubt}")
    return lines


def describe_left(pairs: Sequence[tuple[Explanation, str]]) -> list[str]:
    by_reason: dict[str, list[Explanation]] = {}
    for explained, reason in pairs:
        by_reason.setdefault(reason, []).append(explained)
    return [f"left {why_view.amount(group)}: {reason}" for reason, group in by_reason.items()]


def describe_tally(tally: Tally) -> str:
    parts = [f"{counted(tally.mended, 'test')} mended"]
    for remedy, need in _NEEDS.items():
        if count := tally.needing.get(remedy):
            parts.append(f"{counted(count, 'needs', 'need')} {need}")
    if tally.failing:
        parts.append(f"{counted(tally.failing, 'fails', 'fail')} for another reason")
    if tally.has_failed_command and len(parts) == 1:
        parts.append("the command still fails")
    return "; ".join(parts)
