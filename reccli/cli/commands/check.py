import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Annotated

from typer import Option

from reccli.cli import options, policies
from reccli.cli.run import Run, running
from reccli.errors import Damaged, ReccliError, Unread
from reccli.evidence import quoted_values, traces
from reccli.evidence.project import Project
from reccli.files import baseline, find, load, settings
from reccli.model.findings import Finding
from reccli.ops import check
from reccli.ops.check import CODES, Checks, Report
from reccli.plurals import counted
from reccli.recording.reading import Recording
from reccli.render import check as view

EXAMPLES = (
    "reccli check",
    "reccli check tests --select credential,cut-short",
    "reccli check --write-baseline",
    "reccli check --ignore key-mismatch --json",
)


def command(
    paths: options.Paths = None,
    select: Annotated[
        list[str] | None, Option("--select", metavar="CODES", help=f"Only these codes: {', '.join(CODES)}.")
    ] = None,
    ignore: Annotated[list[str] | None, Option("--ignore", metavar="CODES", help="All but these codes.")] = None,
    trace: options.Traces = None,
    write_baseline: Annotated[
        bool, Option("--write-baseline", help="Accept today's findings, so that only new ones are reported.")
    ] = False,
    no_baseline: Annotated[bool, Option("--no-baseline", help="Report the accepted findings too.")] = False,
    dry_run: options.DryRun = False,
    hook: options.Hook = False,
    full: options.Full = False,
    as_json: options.AsJson = False,
    color: options.Color = "auto",
) -> None:
    """Report what is broken, cut short, misnamed, misplaced or secret."""
    options.at_most_one(write_baseline=write_baseline, no_baseline=no_baseline)
    check.codes([*(select or ()), *(ignore or ())])
    checks_for = partial(_checks, select or (), ignore or (), hook)
    with running(color) as run:
        project = Project.of(paths)
        runs = traces.Runs(trace or (), project)
        accepted = baseline.Baseline(project.root) if no_baseline else baseline.load(project.root)
        quoted = quoted_values.QuotedValues(project)
        examined = _reports(run, find.targets(paths, lenient=hook), checks_for, full=full)
        reports = [check.excusing_quoted(report, quoted.find) for report in examined]
        found = check.conclude(reports, exists=os.path.lexists, is_live=runs.is_live)

        if write_baseline:
            checked = {os.path.abspath(report.file) for report in reports}
            accepted.update(found, lambda path, code: path in checked and code in checks_for(path).codes)
            _write(run, accepted, found, dry_run=dry_run)
            return
        new = [finding for finding in found if not accepted.accepts(finding)]
        if as_json:
            run.write_json(map(view.as_json, new))
        elif new:
            view.findings(run.screen(), new, full=full)
        if new:
            run.found()
            run.note(view.tally(new))
        elif not hook and not run.status:
            run.note(f"no {'new findings' if found else 'findings'} in {counted(len(reports), 'recording')}")
        if len(new) < len(found) and not hook:
            run.note(f"{len(found) - len(new):,} more are accepted in {accepted.path}")


def _checks(select: Sequence[str], ignore: Sequence[str], hook: bool, path: str) -> Checks:
    nearest = settings.for_file(path)
    if not select:
        select, ignore = nearest.check_select or CODES, [*ignore, *nearest.check_ignore]
    return Checks(
        codes=check.codes(select) - check.codes(ignore),
        policy=policies.secrets((), path),
        shared_folders=list(map(nearest.absolute, nearest.shared_folders)),
        normalizes_cassettes=not hook or policies.hook_normalizes(path),
    )


def _examine(checks_for: Callable[[str], Checks], recording: Recording) -> Report:
    return check.examine(checks_for(recording.file), recording)


def _reports(
    run: Run, targets: list[find.Target | ReccliError], checks_for: Callable[[str], Checks], *, full: bool
) -> Iterator[Report]:
    unread = []
    for result in run.track(load.each(targets, partial(_examine, checks_for)), len(targets)):
        if isinstance(result, Damaged):
            yield check.examine_damaged(checks_for(result.file or ""), result)
        elif isinstance(result, Unread):
            yield check.examine_unread(checks_for(result.file or ""), result)
            unread.append(str(result))
        elif isinstance(result, ReccliError):
            run.fail(result)
        elif result is not None:
            yield result
    run.warn_of_many(unread, full=full)


def _write(run: Run, accepted: baseline.Baseline, found: list[Finding], *, dry_run: bool) -> None:
    if dry_run:
        run.note(f"would write {accepted.path}, with {counted(len(found), 'finding')}")
        return
    accepted.save()
    run.note(f"wrote {accepted.path}, with {counted(len(found), 'finding')}; commit it")
    if secrets := [finding for finding in found if finding.kind == "secret"]:
        run.note(
            f"{len(secrets):,} of them are secrets, which accepting does not make safe; see --no-baseline", "warning"
        )
