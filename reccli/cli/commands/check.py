import os
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Annotated

from typer import Option

from reccli.cli import options
from reccli.cli.run import Run, running
from reccli.errors import Damaged, ReccliError
from reccli.files import find, load, settings
from reccli.ops import check
from reccli.ops.check import CODES, Finding
from reccli.plurals import counted

EXAMPLES = (
    "reccli check",
    "reccli check tests --select credential,cut-short",
    "reccli check --ignore key-mismatch --json",
)


def command(
    paths: options.Paths = None,
    select: Annotated[
        list[str] | None, Option("--select", metavar="CODES", help=f"Only these codes: {', '.join(CODES)}.")
    ] = None,
    ignore: Annotated[list[str] | None, Option("--ignore", metavar="CODES", help="All but these codes.")] = None,
    hook: options.Hook = False,
    as_json: options.AsJson = False,
    color: options.Color = "auto",
) -> None:
    """Report what is broken, cut short, misnamed, misplaced or secret."""
    configured = settings.load()
    ignored = [*(ignore or ()), *(() if select else configured.check_ignore)]
    codes = _codes(select or configured.check_select or CODES) - _codes(ignored)
    shared = [os.path.abspath(os.path.join(configured.folder or "", folder)) for folder in configured.shared_folders]
    work = partial(check.findings, check.Checks(codes, options.patterns(None), shared))
    with running(color) as run:
        targets, counts, read = find.targets(paths, lenient=hook), Counter[str](), 0
        for result in run.track(load.each(targets, work), len(targets)):
            if isinstance(result, Damaged):
                damage = Finding(result.file or "", "unreadable", result.explanation, line=result.line)
                result = [damage] if damage.code in codes else []
            if isinstance(result, ReccliError):
                run.fail(result)
            elif result is not None:
                read += 1
                counts.update(finding.code for finding in result)
                _print(run, result, as_json=as_json)
        if counts:
            run.found()
            run.note(
                f"{counted(counts.total(), 'finding')}: "
                + ", ".join(f"{n:,} {code}" for code, n in counts.most_common())
            )
        elif not hook and not run.status:
            run.note(f"no findings in {counted(read, 'recording')}")


def _codes(given: Sequence[str]) -> frozenset[str]:
    codes = frozenset(code.strip() for listed in given for code in listed.split(","))
    if unknown := sorted(codes - set(CODES)):
        raise ReccliError(f"there is no code `{unknown[0]}`", f"The codes are: {', '.join(CODES)}.")
    return codes


def _print(run: Run, findings: list[Finding], *, as_json: bool) -> None:
    for finding in findings:
        if as_json:
            run.write_json([finding._asdict()])
        else:
            run.screen().line((_place(finding), "bold"), ": ", (finding.code, "red"), ": ", finding.message)


def _place(finding: Finding) -> str:
    if finding.line:
        return f"{finding.file}:{finding.line}"
    if finding.exchange is None:
        return finding.file
    return f"{finding.file} #{finding.exchange}"
