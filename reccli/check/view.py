"""Prints the report of `check`."""

from collections import Counter
from collections.abc import Hashable, Sequence

from reccli.model import Json
from reccli.model.findings import Finding
from reccli.output.screen import Screen
from reccli.plurals import counted

_LONG_REPORT = 20
_EXAMPLES = 3


def findings(screen: Screen, found: Sequence[Finding], *, full: bool) -> None:
    """Print the findings. A long report shows only a few of each cause, but always shows secrets."""
    if full or len(found) <= _LONG_REPORT:
        for finding in found:
            _line(screen, finding)
        return
    by_cause: dict[tuple[str, Hashable], list[Finding]] = {}
    for finding in found:
        by_cause.setdefault((finding.code, finding.group), []).append(finding)
    for group in by_cause.values():
        most = _LONG_REPORT if group[0].kind == "secret" else _EXAMPLES
        for finding in group[:most]:
            _line(screen, finding)
        if len(group) > most:
            screen.line((f"  … and {len(group) - most:,} more like these (--full lists them)", "dim"))


def _line(screen: Screen, finding: Finding) -> None:
    place = finding.file
    if finding.line:
        place += f":{finding.line}"
    elif finding.exchange is not None:
        place += f" #{finding.exchange}"
    code = (f"{finding.code} (warning)", "yellow") if finding.is_warning else (finding.code, "red")
    screen.line((place, "bold"), ": ", code, ": ", finding.message)


def tally(found: Sequence[Finding]) -> str:
    sums = []
    for noun, is_warning in (("finding", False), ("warning", True)):
        counts = Counter(finding.kind or finding.code for finding in found if finding.is_warning == is_warning)
        if counts:
            each = ", ".join(f"{count:,} {word}" for word, count in counts.items())
            sums.append(f"{counted(counts.total(), noun)}: {each}")
    return "; ".join(sums)


def as_json(finding: Finding) -> Json:
    fields = {key: getattr(finding, key) for key in ("file", "code", "message", "exchange", "line", "kind")}
    return fields | {"warning": finding.is_warning}
