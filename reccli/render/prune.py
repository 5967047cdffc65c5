"""`prune`'s report."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

from reccli.model import Json
from reccli.ops.prune import Verdict
from reccli.plurals import counted
from reccli.render.screen import Screen


def size(count: float) -> str:
    for unit in ("bytes", "kB", "MB"):
        if count < 1000:
            return f"{count:,.{0 if unit == 'bytes' else 1}f} {unit}"
        count /= 1000
    return f"{count:,.1f} GB"


def amount(verdicts: Sequence[Verdict]) -> str:
    return f"{counted(len(verdicts), 'recording')} ({size(sum(verdict.candidate.size for verdict in verdicts))})"


def by_test(screen: Screen, verdicts: Sequence[Verdict]) -> None:
    groups: dict[tuple[str, str, str], list[Verdict]] = {}
    for verdict in verdicts:
        groups.setdefault((verdict.verdict, verdict.owner.label if verdict.owner else "", verdict.reason), []).append(
            verdict
        )
    for (word, test, reason), group in sorted(groups.items()):
        screen.line((test or "(no one test)", "bold"))
        screen.paragraph([(word, {"unused": "red", "unknown": "yellow", "used": "green"}[word]), f": {reason}"])
        for verdict in group:
            screen.line("  ", verdict.candidate.path, (f"  {size(verdict.candidate.size)}", "dim"))
        screen.line()


def summary(screen: Screen, verdicts: Sequence[Verdict]) -> None:
    counts = Counter(verdict.verdict for verdict in verdicts)
    freed = sum(verdict.candidate.size for verdict in verdicts if verdict.verdict == "unused")
    unused = f"{counts['unused']:,} unused" + (f" ({size(freed)} to free)" if freed else "")
    screen.line((unused, "bold red" if freed else "bold"), f", {counts['used']:,} used, {counts['unknown']:,} unknown")
    needs = Counter(verdict.settled_by for verdict in verdicts if verdict.settled_by)
    if needs:
        screen.line()
        screen.line("What would settle the unknown ones:")
    for need, count in needs.most_common():
        screen.paragraph([need], f"  {count:>{len(f'{max(needs.values()):,}')},}  ")


def git_command(verb: str, paths: Sequence[str]) -> str:
    """Cassettes have brackets in their names, which git would take for a pattern."""
    names = [PurePath(path).as_posix() for path in paths]
    specs = [f":(literal){name}" if re.search(r"[\[*?]", name) else name for name in names]
    return f"git {verb} -- " + " ".join(f'"{spec}"' if os.name == "nt" else shlex.quote(spec) for spec in specs)


def as_json(verdict: Verdict, *, deleted: bool) -> Json:
    return {
        "file": verdict.candidate.path,
        "verdict": verdict.verdict,
        "reason": verdict.reason,
        "test_id": verdict.owner.label if verdict.owner else verdict.candidate.ownership.test_id,
        "size": verdict.candidate.size,
        "settled_by": verdict.settled_by,
        "deleted": deleted,
    }
