"""Prints the report of `rerun`."""

from collections import Counter
from collections.abc import Sequence
from urllib.parse import urlsplit

from reccli.model import Json
from reccli.model.origin import Setup
from reccli.output.screen import Column, Screen
from reccli.plurals import counted
from reccli.rerun.progress import Row, Status

_LABELS = {
    Status.TO_SEND: ("to send", "bold"),
    Status.SENT: ("sent and stored", "green"),
    Status.REPEAT: ("equal to another, so not sent twice", ""),
    Status.STORED: ("stored by an earlier run", ""),
    Status.NOT_SAMPLED: ("outside the sample", ""),
    Status.MISSING: ("without a result, and left for the next run", "red"),
    Status.PASSED_OVER: ("passed over", "yellow"),
}
_MOST_REASONS = 10


def requests(screen: Screen, rows: Sequence[Row]) -> None:
    """Print the requests that would go, with the tokens that they took when they were recorded."""
    groups: dict[tuple[str, str], list[Row]] = {}
    for row in rows:
        if row.status is Status.TO_SEND and (question := row.call.question):
            groups.setdefault((urlsplit(question.request.url).path, question.model), []).append(row)
    if not groups:
        return
    lines = [[path, model, *_count_tokens(group)] for (path, model), group in sorted(groups.items())]
    everything = [row for group in groups.values() for row in group]
    if len(groups) > 1:
        lines.append(["in all", "", *_count_tokens(everything)])
    columns = [Column("path", least=16, keep_end=True), Column("model", least=12, style="cyan")]
    screen.table([*columns, *(Column(title, right=True) for title in ("requests", "tokens in", "tokens out"))], lines)
    remark = "The tokens are those that were recorded."
    if uncounted := sum(row.call.usage is None for row in everything):
        remark += f" {counted(uncounted, 'request has', 'requests have')} no count."
    screen.paragraph([(remark, "dim")], "")
    screen.line()


def _count_tokens(rows: Sequence[Row]) -> list[str]:
    usages = [row.call.usage for row in rows if row.call.usage]
    counts = len(rows), sum(usage.input or 0 for usage in usages), sum(usage.output or 0 for usage in usages)
    return [f"{count:,}" for count in counts]


def summary(screen: Screen, rows: Sequence[Row], *, full: bool) -> None:
    screen.line((counted(len(rows), "recorded exchange"), "bold"))
    width = len(f"{len(rows):,}")
    for status, label in _LABELS.items():
        group = [row for row in rows if row.status is status]
        if not group:
            continue
        errors = sum(bool(row.answer and row.answer.is_error) for row in group)
        remark = f", {errors:,} of them with an error as the result" if errors else ""
        screen.paragraph([label, remark], f"  {len(group):>{width},}  ")
        _print_reasons(screen, group, " " * (width + 4), full=full)


def _print_reasons(screen: Screen, rows: Sequence[Row], indent: str, *, full: bool) -> None:
    reasons = Counter(row.reason for row in rows if row.reason)
    width = len(f"{max(reasons.values(), default=0):,}")
    for reason, count in reasons.most_common(None if full else _MOST_REASONS):
        screen.paragraph([(reason, "dim")], f"{indent}{count:>{width},}  ")
        for row in rows:
            if full and row.reason == reason:
                screen.line(f"{indent}{'':{width}}    {row.call.file} #{row.call.number}")
    if not full and len(reasons) > _MOST_REASONS:
        screen.line((f"{indent}… and {len(reasons) - _MOST_REASONS:,} more reasons (--full lists them)", "dim"))


def warnings(rows: Sequence[Row], setup: Setup) -> list[str]:
    found = []
    going = [row.call.question for row in rows if row.status in (Status.TO_SEND, Status.SENT)]
    if count := sum(bool(question and question.had_a_credential) for question in going):
        found.append(f"a placeholder stands in for a credential in the body of {counted(count, 'request')}")
    answers = [row.answer for row in rows if row.answer and row.status is Status.SENT]
    if answers and all(answer.is_error for answer in answers):
        found.append("every result is an error; check --url and --model, and see the errors with `reccli ls`")
    without = sum(not answer.has_logprobs and not answer.is_error for answer in answers)
    if setup.logprobs is not None and without:
        found.append(f"{counted(without, 'reply', 'replies')} came without logprobs")
    return found


def as_json(row: Row) -> Json:
    call, question = row.call, row.call.question
    return {
        "file": call.file,
        "exchange": call.number,
        "status": row.status.value,
        "reason": row.reason,
        "url": question and question.request.url,
        "model": question and question.model,
        "input_tokens": call.usage and call.usage.input,
        "output_tokens": call.usage and call.usage.output,
        "output": row.output,
        "error": row.answer and row.answer.is_error,
        "seconds": row.answer and row.answer.seconds,
    }
