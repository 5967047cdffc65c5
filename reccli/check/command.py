"""The `check` command, which reports what is wrong with recordings."""

from typing import Annotated

from typer import Option

from reccli.check import findings, view
from reccli.check.findings import CODES
from reccli.check.inspection import Inspection
from reccli.output import options
from reccli.output.run import Run, running
from reccli.plurals import counted
from reccli.project.workspace import Workspace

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
    write_baseline: options.WriteBaseline = False,
    no_baseline: options.NoBaseline = False,
    dry_run: options.DryRun = False,
    hook: options.Hook = False,
    full: options.Full = False,
    as_json: options.AsJson = False,
    color: options.Color = "auto",
) -> None:
    """Report what is broken, cut short, misnamed, misplaced or secret."""
    options.at_most_one(write_baseline=write_baseline, no_baseline=no_baseline)
    findings.codes([*(select or ()), *(ignore or ())])
    with running(color, full=full) as run:
        inspection = Inspection(
            Workspace(paths, run, lenient=hook),
            select=select or (),
            ignore=ignore or (),
            traces=trace or (),
            use_baseline=not no_baseline,
            will_write=write_baseline,
            hook=hook,
        )
        if write_baseline:
            _write_baseline(run, inspection, dry_run=dry_run)
            if as_json:
                run.write_json(map(view.as_json, inspection.findings))
            return
        if as_json:
            run.write_json(map(view.as_json, inspection.new_findings))
        elif inspection.new_findings:
            view.findings(run.screen(), inspection.new_findings, full=full)
        _sum_up(run, inspection, hook=hook)


def _sum_up(run: Run, inspection: Inspection, *, hook: bool) -> None:
    new = inspection.new_findings
    accepted = len(inspection.findings) - len(new)
    if any(not finding.is_warning for finding in new):
        run.found()
    if new:
        run.note(view.tally(new))
    elif not hook and not run.status:
        checked = counted(len(set(inspection.files) - run.unread.keys()), "recording")
        run.note(f"no {'new findings' if accepted else 'findings'} in {checked}")
    if accepted and not hook:
        run.note(f"{accepted:,} more are accepted in {inspection.baseline.path}")


def _write_baseline(run: Run, inspection: Inspection, *, dry_run: bool) -> None:
    contents = f"{inspection.baseline.path}, with {counted(len(inspection.findings), 'finding')}"
    if dry_run:
        run.note(f"would write {contents}")
        return
    inspection.write_baseline()
    run.note(f"wrote {contents}; commit it")
    if secrets := [finding for finding in inspection.findings if finding.kind == "secret"]:
        run.warn(f"{len(secrets):,} of them are secrets, which accepting does not make safe; see --no-baseline")
