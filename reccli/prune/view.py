"""Prints the report of `prune`."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

from reccli.model import Json
from reccli.output.screen import Screen
from reccli.output.words import size
from reccli.plurals import counted
from reccli.prune.advice import NotRead
from reccli.prune.exchanges import Unplayed
from reccli.prune.verdicts import Proof, Verdict

_STYLES = {"unused": "red", "unknown": "yellow", "used": "green"}
_LONG_REPORT = 30
_EXAMPLES = 3


def amount(verdicts: Sequence[Verdict]) -> str:
    return f"{counted(len(verdicts), 'recording')} ({size(sum(verdict.candidate.size for verdict in verdicts))})"


def by_test(screen: Screen, verdicts: Sequence[Verdict], *, full: bool) -> None:
    if not full and len(verdicts) > _LONG_REPORT:
        _by_cause(screen, verdicts)
        return
    groups: dict[tuple[str, str, str], list[Verdict]] = {}
    for verdict in verdicts:
        # A recording in use needs no owner, so none may have been looked for.
        heading = _test(verdict) or ("(in use)" if verdict.word == "used" else "(no one test)")
        groups.setdefault((verdict.word, heading, verdict.reason), []).append(verdict)
    for (word, test, reason), group in sorted(groups.items()):
        screen.line((test, "bold"))
        screen.paragraph([(word, _STYLES[word]), f": {reason}"])
        for verdict in group:
            screen.line("  ", verdict.candidate.path, (f"  {size(verdict.candidate.size)}", "dim"))
        screen.line()


def _by_cause(screen: Screen, verdicts: Sequence[Verdict]) -> None:
    groups: dict[str, list[Verdict]] = {}
    for verdict in verdicts:
        cause = "their test is gone" if verdict.proof is Proof.SOURCE else verdict.reason
        groups.setdefault(cause, []).append(verdict)
    for cause, group in groups.items():
        screen.paragraph([(amount(group), "bold"), f": {cause}"], "")
        tests = Counter(map(_test, group))
        for test, count in tests.most_common(_EXAMPLES):
            screen.line(f"  {test}", (f"  {counted(count, 'file')}", "dim"))
        if len(tests) > _EXAMPLES:
            screen.line((f"  … and {counted(len(tests) - _EXAMPLES, 'more test')} (--full lists every file)", "dim"))
        screen.line()


def _test(verdict: Verdict) -> str | None:
    if verdict.owner:
        return verdict.owner.label
    return verdict.candidate.ownership.test_id


def unread(screen: Screen, found: NotRead, *, full: bool) -> None:
    files = [(verdict.candidate.path, size(verdict.candidate.size)) for verdict in found.beside_read_ones]
    heading = f"{counted(len(files), 'recording')} not read by this run"
    _list(screen, heading, "a test that was skipped or failed may still need one", files, full=full)

    folders = [(folder + os.sep, counted(len(group), "file")) for folder, group in found.by_folder.items()]
    heading = f"{counted(len(folders), 'folder')} not read by this run at all"
    _list(screen, heading, "most often their tests did not run", folders, full=full)


def _list(screen: Screen, heading: str, remark: str, rows: Sequence[tuple[str, str]], *, full: bool) -> None:
    if not rows:
        return
    screen.paragraph([(heading, "bold yellow"), f": {remark}"], "")
    shown = rows if full else rows[:_LONG_REPORT]
    for path, detail in shown:
        screen.line("  ", path, (f"  {detail}", "dim"))
    if len(shown) < len(rows):
        screen.line((f"  … and {len(rows) - len(shown):,} more (--full lists them all)", "dim"))
    screen.line()


def summary(screen: Screen, verdicts: Sequence[Verdict]) -> None:
    counts = Counter(verdict.word for verdict in verdicts)
    unused = (f"{counts['unused']:,} unused", "bold")
    if freed := sum(verdict.candidate.size for verdict in verdicts if verdict.proof):
        unused = (f"{unused[0]} ({size(freed)} to free)", "bold red")
    screen.line(unused, f", {counts['used']:,} used, {counts['unknown']:,} unknown")
    needs = Counter(verdict.need for verdict in verdicts if verdict.need)
    if not needs:
        return
    screen.line()
    screen.line("What would settle the unknown ones:")
    width = len(f"{max(needs.values()):,}")
    for need, count in needs.most_common():
        screen.paragraph([need.value], f"  {count:>{width},}  ")


def git_command(verb: str, paths: Sequence[str]) -> str:
    return f"git {verb} -- " + " ".join(map(_pathspec, paths))


def _pathspec(path: str) -> str:
    """Quote a path for a git command. Cassettes have brackets in their names, which git would take for a pattern."""
    name = PurePath(path).as_posix()
    if re.search(r"[\[*?]", name):
        name = f":(literal){name}"
    if os.name == "nt":
        return f'"{name}"'
    return shlex.quote(name)


def as_json(verdict: Verdict, *, deleted: bool) -> Json:
    return {
        "file": verdict.candidate.path,
        "verdict": verdict.word,
        "reason": verdict.reason,
        "test_id": _test(verdict),
        "size": verdict.candidate.size,
        "settled_by": verdict.need.value if verdict.need else None,
        "deleted": deleted,
        "unread": verdict.is_unread,
    }


def exchanges(screen: Screen, unplayed: Sequence[Unplayed]) -> None:
    for each in unplayed:
        screen.line((each.verdict.candidate.path, "bold"))
        for number, gist in each.gists.items():
            screen.paragraph([("unplayed", "red"), f": exchange {number}  ", (gist, "dim")])
        if not each.change:
            screen.paragraph([("A skipped test may still need them. If none does, use `reccli drop`.", "dim")])
        screen.line()


def exchanges_as_json(unplayed: Unplayed, *, deleted: bool) -> list[Json]:
    row = as_json(unplayed.verdict, deleted=deleted) | {"size": None}
    return [row | {"exchange": number} for number in unplayed.gists]
