"""The lines that `serve` prints, and the text with which it answers a miss."""

from collections import Counter
from collections.abc import Iterable, Iterator

from reccli.model import Json
from reccli.output import request_changes
from reccli.output.screen import Screen
from reccli.output.words import one_line
from reccli.plurals import counted
from reccli.serve.entries import Entry, ServedFile
from reccli.serve.outcomes import Handled, RequestResult
from reccli.serve.tally import Tally

_STYLES = {
    RequestResult.PLAYED: "green",
    RequestResult.RECORDED: "cyan",
    RequestResult.MISSED: "bold red",
    RequestResult.NOT_RECORDED: "yellow",
    RequestResult.REFUSED: "red",
    RequestResult.PROBE: "dim",
}


def describe_offer(files: Iterable[ServedFile]) -> str:
    sizes = [sum(not entry.obstacle for entry in file.entries) for file in files]
    return f"{counted(sum(sizes), 'exchange')} in {counted(sum(map(bool, sizes)), 'file')}"


def describe_obstacles(files: Iterable[ServedFile], *, full: bool) -> Iterator[str]:
    """Yield a warning for each reason why some exchanges cannot be served."""
    by_reason: dict[str, Counter[str]] = {}
    for file in files:
        for reason in file.obstacles:
            by_reason.setdefault(reason, Counter())[file.path] += 1
    for reason, counts in by_reason.items():
        paths = list(counts)
        if len(paths) > 2 and not full:
            paths[1:] = [f"and {len(paths) - 1:,} more files (--full)"]
        yield "\n  ".join([f"cannot serve {counted(counts.total(), 'exchange')}: {reason}", *map(one_line, paths)])


def request(screen: Screen, handled: Handled) -> None:
    detail = handled.cause or (f"{handled.file} #{handled.position}" if handled.file else "answered by reccli")
    if handled.is_repeat:
        detail += ", again"
    if handled.is_accepted:
        detail += ", which the baseline accepts"
    call = f" {handled.status} {handled.method} {handled.path}  "
    screen.line((f"{handled.result.value:<8}", _STYLES[handled.result]), call, (detail, "" if handled.cause else "dim"))
    _details(screen, handled)


def _details(screen: Screen, handled: Handled) -> None:
    if handled.explanation and handled.explanation.nearest:
        screen.line((f"    nearest: {request_changes.label(handled.explanation.nearest)}", "dim"))
        request_changes.changes(screen, handled.explanation, full=False)
    if handled.not_forwarded:
        screen.line((f"    not forwarded: {handled.not_forwarded}", "yellow"))
    if handled.redacted:
        screen.line((f"    {describe_redaction(handled)}", "yellow"))


def describe_redaction(handled: Handled) -> str:
    return f"replay will differ, since a secret was redacted in {handled.redacted}"


def explain_miss(handled: Handled) -> str:
    """Return the text for a client. Its first line stands alone, since some SDKs run the lines together."""
    lines = [f"reccli has no answer to {handled.method} {one_line(handled.path)}: {one_line(handled.cause)}\n"]
    _details(Screen(lines.append, width=0, color=False, fit=False), handled)
    return "".join(lines).rstrip("\n")


def sum_up(tally: Tally) -> str:
    counts = tally.counts
    remarks = {
        RequestResult.PLAYED: f" ({counted(tally.repeats, 'repeat')})" if tally.repeats else "",
        RequestResult.MISSED: f" ({tally.accepted:,} in the baseline)" if tally.accepted else "",
        RequestResult.PROBE: "s" if counts[RequestResult.PROBE] > 1 else "",
    }
    parts = [
        f"{counts[result]:,} {result.value}{remarks.get(result, '')}" for result in RequestResult if counts[result]
    ]
    return f"{counted(counts.total(), 'request')}: {', '.join(parts)}" if parts else "no request arrived"


def describe_not_played_once(found: Iterable[tuple[Entry, bool]]) -> Iterator[str]:
    """Yield a line for each file whose exchanges were not played, and for each whose were played too often."""
    positions: dict[tuple[str, bool], list[str]] = {}
    for entry, was_played in found:
        positions.setdefault((entry.file, was_played), []).append(f"#{entry.position}")
    for (file, was_played), numbers in positions.items():
        yield f"{'played more than once' if was_played else 'not played'}: {one_line(file)} {', '.join(numbers)}"


def as_json(handled: Handled) -> Json:
    explained = request_changes.as_json(handled.explanation) if handled.explanation else {}
    return {
        "result": handled.result.value,
        "method": handled.method,
        "path": handled.path,
        "name": handled.name,
        "status": handled.status,
        "file": handled.file,
        "exchange": handled.position,
        "cause": handled.cause or None,
        "nearest": explained.get("nearest"),
        "changes": explained.get("changes", []),
        "not_forwarded": handled.not_forwarded or None,
        "session": handled.session,
        "repeat": handled.is_repeat,
        "accepted": handled.is_accepted,
        "redacted": handled.redacted or None,
    }
