"""Prints the report of `why`, grouped by cause."""

from collections import Counter
from collections.abc import Sequence

from reccli.model.sent import DRIFT, MISS
from reccli.output import words
from reccli.output.request_changes import changes, label
from reccli.output.screen import Screen
from reccli.plurals import counted
from reccli.requests.explanation import Explanation, Remedy

_EXAMPLES = 2


def report(
    screen: Screen, explained: Sequence[Explanation], arguments: Sequence[str], *, full: bool, can_accept: bool
) -> None:
    """Print each cause with its remedy. `arguments` name the same requests to another command."""
    by_cause: dict[object, list[Explanation]] = {}
    for each in explained:
        advice = each.advice
        key = (each.sent.status, each.cause, advice.remedy, advice.can_force, tuple(advice.renamed_tools))
        by_cause.setdefault(key, []).append(each)
    groups = sorted(by_cause.values(), key=lambda group: (group[0].sent.status != MISS, -len(group)))
    for number, group in enumerate(groups):
        if number:
            screen.line()
        _group(screen, group, full=full)
        selection = ["--cause", group[0].cause.replace("`", "")] if len(groups) > 1 else []
        _remedy(screen, group, [*arguments, *selection])
    if can_accept and any(each.advice.remedy is Remedy.RECORD for each in explained):
        screen.line()
        screen.paragraph(["Record those tests again with `--record COMMAND`, or accept all that is left:"], "")
        _command(screen, "why", *arguments, "--write-baseline")


def amount(group: Sequence[Explanation]) -> str:
    statuses = Counter(each.sent.status for each in group)
    parts = []
    if statuses[MISS]:
        parts.append(counted(statuses[MISS], "miss", "misses"))
    if statuses[DRIFT]:
        parts.append(counted(statuses[DRIFT], "drifted request"))
    if tests := {each.sent.test_id for each in group if each.sent.test_id}:
        return f"{' and '.join(parts)} in {counted(len(tests), 'test')}"
    return " and ".join(parts)


def _group(screen: Screen, group: Sequence[Explanation], *, full: bool) -> None:
    screen.paragraph([(amount(group), "bold"), f": {group[0].cause}"], "")
    shown = group if full else group[:_EXAMPLES]
    for each in shown:
        _request(screen, each, full=full)
        if _find_shared_reason(group) is None:
            screen.paragraph([(each.advice.reason, "yellow")], "    ")
    if len(shown) < len(group):
        screen.line((f"  … and {len(group) - len(shown):,} more (--full)", "dim"))


def _find_shared_reason(group: Sequence[Explanation]) -> str | None:
    reason, *others = {each.advice.reason for each in group}
    return None if others else reason


def _remedy(screen: Screen, group: Sequence[Explanation], arguments: Sequence[str]) -> None:
    first = group[0]
    advice = first.advice
    if advice.may_be_misnamed:
        if reason := _find_shared_reason(group):
            screen.paragraph([(reason, "yellow")], "    ")
        screen.paragraph([("Give each test its own cassette with `git mv`, or record again.", "yellow")])
    elif advice.remedy is Remedy.RECORD:
        reason = _find_shared_reason(group) if first.can_be_compared else None  # otherwise the cause says it all
        screen.paragraph([(f"Only a new recording mends this{f': {reason}' if reason else ''}.", "yellow")])
        if advice.can_force:
            screen.paragraph([(f"If you know that the reply is still right, use `{_forcing(first)}`.", "dim")])
    elif advice.remedy is Remedy.CONFIGURE:
        screen.paragraph([(f"A new recording would be played in the same way, so {advice.reason}.", "yellow")])
    elif advice.remedy is Remedy.MASK:
        _masking(screen, first)
    elif advice.remedy is Remedy.REPLACE:
        screen.paragraph(["A tool was renamed. This renames it in the requests and in the replies:"])
        files = dict.fromkeys(each.nearest.recording.file for each in group if each.nearest)
        for old, new in advice.renamed_tools:
            _command(screen, "replace", old, new, *files)
    else:
        for doubt in dict.fromkeys(doubt for each in group for doubt in each.advice.doubts):
            screen.paragraph([(f"{doubt}.", "dim")])
        _command(screen, *advice.remedy.value.split(), *arguments)


def _forcing(explained: Explanation) -> str:
    return "adopt --force --prompts" if explained.advice.changes_the_prompt else "adopt --force"


def _masking(screen: Screen, explained: Explanation) -> None:
    assert explained.nearest
    screen.paragraph([("No recording can hold a value that is new on every run.", "yellow")])
    if explained.fresh:
        screen.paragraph(["Add this to reccli.toml, or to [tool.reccli] in pyproject.toml:"])
        listed = ", ".join(f"'{shape.pattern}'" for shape in explained.fresh)
        screen.line((f"    mask = [{listed}]", "cyan"))
    if not explained.sent.is_served:
        screen.paragraph([f"For replay itself, {explained.nearest.recording.container.advise_on_masking()}."])
    if explained.fresh and explained.advice.can_force:
        screen.paragraph([(f"If the value is in fact fixed, use `{_forcing(explained)}`.", "dim")])


def _command(screen: Screen, *arguments: str) -> None:
    screen.line((f"  {words.shell_command('reccli', *arguments)}", "cyan"))


def _request(screen: Screen, explained: Explanation, *, full: bool) -> None:
    sent = explained.sent
    if sent.test_id:
        has_swallowed_it = explained.has_passed and sent.status == MISS
        screen.paragraph([sent.test_id, (" (passed all the same)" if has_swallowed_it else "", "dim")], "  ", "    ")
    if explained.nearest is None:
        last = explained.live.messages[-1]["text"] if explained.live.messages else ""
        facts = filter(None, [sent.method, sent.url, explained.live.model, last and words.quoted(last[:60])])
        screen.paragraph([(" ".join(facts), "dim")], "    ")
        return
    played = f", but exchange {sent.position} was played" if explained.is_displaced else ""
    screen.line((f"    {label(explained.nearest)}{played}", "dim"))
    for rival in explained.rivals:
        screen.line((f"    {label(rival)} is just as near", "dim"))
    changes(screen, explained, full=full)
